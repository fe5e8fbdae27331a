"""Employer, role, team and place of study."""

from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.careers import done_to, joined, left
from remnant_core.derive.rules.frames.people import relation
from remnant_core.derive.rules.frames.posts import (
    EMPLOYER_SLOTS,
    SHIFTS,
    employer_in,
    employment,
    is_company,
    occupation,
    post_held,
    school_in,
    team_joined,
)
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_occupation, is_organisation
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import bare, canonical, head, is_name, is_vague
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence

_ARRANGEMENTS = {"remotely": "remote", "remote": "remote", "home": "remote", "hybrid": "hybrid", "office": "office"} | {
    "on-site": "office",
    "onsite": "office",
}


def work(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if (
        who.speaks
        and ((clause.says("be") and clause.holds) or (clause.verb.passive and clause.news))
        and lows(clause.after("in", "at", "to", "into"))[:2] == ["the", "office"]
        and clause.words & {"full time", "full-time", "back"}
        and (clause.changed or {"five", "days"} <= clause.words)
    ):
        yield stated(who, "work_arrangement", "office", sentence(who.label, "works in the office"), one=True)
    if clause.verb.passive or not who.animate or who.sort is Sort.NAME:
        yield from done_to(clause)
    if not who.animate or (who.sort is Sort.GROUP and not clause.says("work")):
        return
    if clause.says("work", "employ", "teach", "intern", "lecture", "freelance") and not (
        clause.says("employ") and not clause.verb.passive
    ):
        yield from _works(clause)
    elif clause.says("be", "become"):
        yield from _is(clause)
    elif clause.says("study", "attend", "go") and (school := school_in(clause)):
        if clause.holds:
            yield stated(who, "studies_at", canonical(school), retell(clause), one=True)
        elif clause.over:
            yield ended(who, ["studies_at"], canonical(school))
    elif (
        clause.says("do", "run", "lead", "manage", "head")
        and clause.holds
        and not is_vague(clause.object)
        and is_company(clause, firm := clause.after("at"))
        and not clause.verb.progressive
        and (not clause.says("do") or head(clause.object) in KNOWN["fields"])
    ):
        yield from employment(who, firm, clause.additional)
        yield stated(who, "works_on", canonical(clause.object), retell(clause))
    elif clause.says("have") and clause.holds and head(clause.object) in ("job", "position", "role"):
        yield from post_held(clause, employer_in(clause, "at", "with"), clause.after("as"))
    elif (
        clause.holds
        and clause.changed
        and is_occupation(clause.after("as"))
        and clause.says("head", "lead", "run", "serve")
    ):
        yield from occupation(who, clause.after("as"))
    elif clause.news:
        yield from joined(clause)
        yield from left(clause)


def _works(clause: Clause) -> Iterator[Finding]:
    who, employer, role = clause.subject, employer_in(clause, "at", "for", "by"), clause.after("as")
    if clause.says("teach") and not employer:
        return
    if clause.ceased and lows(clause.rest) == ["there"]:
        yield ended(who, ["works_at"])
    if clause.says("freelance") and clause.holds and not clause.additional and not employer:
        yield stated(who, "works_at", "myself", sentence(who.label, "is freelance"), one=True)
    if clause.over:
        if employer:
            yield ended(who, EMPLOYER_SLOTS, canonical(employer))
        if role:
            yield ended(who, ["role", "other_role"], canonical(role))
    if clause.verb.tense in (Tense.PAST, Tense.USED_TO) and not (clause.verb.negated or clause.verb.modal) and employer:
        yield stated(who, "worked_at", canonical(employer), retell(clause), importance=0.4)
    if clause.verb.tense is Tense.PAST and employer and "back when" in " ".join(lows(clause.sentence)):
        yield ended(who, EMPLOYER_SLOTS, canonical(employer))
    mode = next((_ARRANGEMENTS[low] for low in lows(clause.rest) if low in _ARRANGEMENTS), "")
    mode = "" if clause.particle == "on" else mode  # working on something at home
    if mode and clause.over:
        yield ended(who, ["work_arrangement"], mode)
    if not clause.holds:
        return
    yield from post_held(clause, employer, role)
    yield from team_joined(clause, clause.after("on", "in"))
    if employer and (shift := SHIFTS.get("".join(lows(clause.object)), "")):
        yield stated(who, "work_shift", shift, sentence(who.label, "works the", shift, "shift"), one=True)
    if clause.says("teach") and not is_vague(clause.object):
        yield stated(who, "teaches", canonical(clause.object), sentence(who.label, "teaches", phrase(clause.object)))
    elif employer or role:
        return
    elif is_name(site := bare(clause.after("in", "at", "from"))[:-1]) and mode == "office":
        yield stated(who, "work_location", canonical(site), retell(clause), one=True)
    elif mode and not any(token.kind is Kind.NUMBER or token.low.endswith("days") for token in clause.rest):
        yield stated(who, "work_arrangement", mode, retell(clause), one=not clause.additional)
    elif lows(clause.object) in (["weekends"], ["evenings"], ["shifts"]):
        yield stated(who, "works", clause.object[0].low, retell(clause))
    elif shift := next((SHIFTS[low] for low in lows(bare(clause.object))[:1] if low in SHIFTS), ""):
        yield stated(who, "work_shift", shift, retell(clause), one=True)
    elif (
        (field := clause.after("in"))
        and len(field := bare(field) if head(field) == "department" else field) <= 2
        and all(token.plain for token in field)
        and not clause.verb.progressive
    ):
        yield stated(
            who,
            "work_location" if is_name(field) and not field[0].text.isupper() else "works_in",
            canonical(field),
            retell(clause),
            one=True,
        )


def _is(clause: Clause) -> Iterator[Finding]:
    who, role = clause.subject, clause.object
    employer = employer_in(clause, "at", "for", "with")
    if role and (head(clause.after("in")) in KNOWN["make-believe"] or lows(clause.after("to"))[:1] == ["my"]):
        return
    if (
        (is_occupation(role) or _is_post_at(role, employer, clause))
        and role[0].low not in ("my", "our", "your", "his", "her", "their", "no")
        and "'s" not in lows(role)
    ):
        if clause.holds or (clause.says("become") and clause.news):
            if head(role) in ("student", "freshman", "sophomore", "undergrad", "undergraduate"):
                yield stated(who, "is", "student", retell(clause))
                if school := school_in(clause):
                    yield stated(
                        who, "studies_at", canonical(school), sentence(who.label, "studies at", spell(school)), one=True
                    )
            elif role[0].low == "the" and clause.has("on", "for") and not employer:
                yield stated(who, "other_role", canonical(clause.rest), retell(clause))
            else:
                yield from post_held(clause, employer, role)
        elif clause.over:
            yield ended(who, ["role", "other_role", "is"], canonical(role))
    elif not role and employer and clause.particle in ("at", "with", "over"):
        if clause.ceased:
            yield ended(who, EMPLOYER_SLOTS, canonical(employer))
        elif clause.holds and _is_employed_there(clause, employer):
            yield from post_held(clause, employer, clause.after("as"))
    elif clause.holds and (
        lows(role) in (["unemployed"], ["jobless"])
        or lows(clause.rest) in (["between", "jobs"], ["out", "of", "work"], ["out", "of", "a", "job"])
    ):
        yield stated(who, "works_at", "nowhere", retell(clause), one=True)
    elif clause.holds and lows(role) in (["self-employed"], ["freelance"]):
        yield stated(who, "works_at", "myself", retell(clause), one=not clause.additional)
    elif clause.holds and lows(role) in (["remote"], ["hybrid"]):
        yield stated(who, "work_arrangement", role[0].low, retell(clause), one=True)
    elif clause.holds and clause.changed and clause.particle == "under" and is_name(boss := clause.after("under")):
        yield relation(who, ("manager",), spell(boss))
    elif clause.holds and not role:
        yield from team_joined(clause, clause.after("on", "in"))


def _is_post_at(role: Tokens, employer: Tokens, clause: Clause) -> bool:
    """Whoever is "a cooper at Aldwych" holds a post there, listed or not."""
    doer = bool(role) and role[0].low in ("a", "an") and role[-1].low.endswith(("er", "or", "ist", "ant"))
    unpaid = (KNOWN["patrons"] | KNOWN["pastimes"] | KNOWN["identities"]).intersection(lows(role))
    return doer and not unpaid and is_name(employer) and clause.has("at")


def _is_employed_there(clause: Clause, employer: Tokens) -> bool:
    """ "I'm at Costco now" is usually a shopping trip."""
    lasting = clause.words & {"these days", "nowadays", "years", "months", "since", "full-time"} or clause.has("as")
    about_work = any(
        token.low in KNOWN["jobs"] or token.low in ("jobs", "left", "quit", "companies") for token in clause.sentence
    )
    return (
        is_name(employer)
        and bool(
            lasting
            or (clause.changed and about_work)
            or (clause.particle == "with" and is_organisation(employer) and "bank" not in lows(employer))
        )
        and not (clause.particle == "with" and not about_work and not is_organisation(employer))
    )
