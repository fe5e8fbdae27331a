"""Joining, leaving, and being hired, promoted or let go."""

from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.home import residence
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
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_occupation, is_organisation, is_place, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS
from remnant_core.derive.rules.grammar.phrases import bare, canonical, head, is_name, leading_name
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.wording import retell, sentence

_ENTERING = (
    "get",
    "start",
    "begin",
    "take",
    "land",
    "accept",
    "move",
    "switch",
    "change",
    "find",
    "sign",
    "transition",
    "step",
)
_DISMISSED = frozenset({"fire", "sack", "lay", "dismiss", "terminate"})


def joined(clause: Clause) -> Iterator[Finding]:
    who, thing = clause.subject, clause.object
    job = next(
        (
            words
            for word, words in clause.groups
            if word in ("", "to", "into", "on")
            and head(words) in KNOWN["jobs"] | {"jobs", "work", "employers", "companies"}
        ),
        (),
    )
    role = clause.after("as")
    if clause.says(*_ENTERING) and job:
        pending = (head(job) == "offer" and not clause.says("accept")) or any(
            t.low in ("start", "starting", "starts") for t in clause.following
        )
        if not pending:
            titled = [token for token in bare(job)[:-1] if token.low != "new"]
            employer = employer_in(clause, "at", "with", "for", "from" if head(job) == "offer" else "to") or _now_at(
                clause
            )
            yield from post_held(clause, employer, role or (titled if is_occupation(titled) else ()))
            if (
                not employer
                and not clause.additional
                and ("new" in lows(job) or head(job) in ("jobs", "employers", "companies"))
                and not role
            ):
                yield ended(who, ["works_at"])
    elif clause.says("start", "begin") and not thing and (role or clause.particle in ("at", "with")):
        if school := school_in(clause) if not role else ():
            yield stated(who, "studies_at", canonical(school), retell(clause), one=True)
        else:
            yield from post_held(clause, employer_in(clause, "at", "with"), role)
    elif clause.says("join", "rejoin") and head(thing) == "team" and len(thing) > 2:
        yield from team_joined(clause, thing)
        yield from post_held(clause, employer_in(clause, "at"), role)
    elif (
        clause.says("join", "rejoin")
        and is_company(clause, thing)
        and (role or not clause.after("for", "on", "at", "in", "to", "with"))
    ):
        yield from post_held(clause, thing, role)
    elif (
        clause.says("move", "switch", "transfer", "go", "jump", "step", "transition")
        and not thing
        and (target := leading_name(clause.after("to")) or clause.after("to"))
    ):
        if head(target) == "team":
            yield from team_joined(clause, target)
        elif head(clause.after("to")) == "office" and is_name(site := bare(clause.after("to"))[:-1]):
            text = sentence(who.label, "works in the", spell(site), "office")
            yield stated(who, "work_location", canonical(site), text, one=True)
        elif (
            is_occupation(target)
            and not clause.says("go")
            and head(target) not in WORDS["sole relations"] - {"manager", "lead"}
            and not {"new", "different", "another"} & set(lows(target))
        ):
            yield from occupation(who, target)
        elif clause.says("transfer") and not is_name(target) and (head(target) in KNOWN["fields"] | {"department"}):
            yield stated(who, "works_in", canonical(target), sentence(who.label, "works in", spell(target)), one=True)
        elif clause.says("transfer") and (school := school_in(clause)):
            yield stated(
                who, "studies_at", canonical(school), sentence(who.label, "studies at", spell(school)), one=True
            )
        elif is_name(target) and not clause.says("go") and not is_place(target) and not kind_of(target):
            firm = is_organisation(target) and "bank" not in lows(target) and clause.says("move", "jump")
            if role or firm or clause.says("transfer"):
                yield from post_held(clause, target, role)
    elif clause.says("go") and lows(thing) in (["freelance"], ["self-employed"]):
        yield stated(who, "works_at", "myself", sentence(who.label, "is", thing[0].low), one=True)
    elif clause.says("make") and lows(thing) == ["partner"]:
        yield from occupation(who, thing)
    elif clause.says("make", "qualify", "retrain") and is_occupation(role or thing) and (role or thing[0].plain):
        yield from occupation(who, role or thing)


def left(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    thing = clause.object or clause.after("from")
    if (clause.says("retire") and not clause.object) or (clause.says("take") and head(clause.object) == "retirement"):
        text = sentence(who.label, "is retired")
        yield stated(who, "role", "retired", text, one=True, ends=[Claim(who.key, "works_at")])
        yield from residence(who, leading_name(clause.after("to")), moved=True)
    elif clause.says("graduate") or (clause.says("drop") and clause.particle == "out"):
        if clause.says("graduate") and clause.rest:
            yield stated(
                who, "graduated", canonical(thing) or "yes", retell(clause), ends=[Claim(who.key, "is", "student")]
            )
        yield ended(who, ["studies_at"], canonical(thing) if is_name(thing) else None)
    elif clause.says("quit", "leave", "resign", "lose"):
        post = head(thing) in KNOWN["jobs"] or not thing
        named = (employer_in(clause, "at", "with") if post else ()) or (thing if is_company(clause, thing) else ())
        if (named and not clause.says("lose")) or (named and head(thing) == "job"):
            if (
                clause.says("leave")
                and is_name(thing)
                and any(
                    (token.kind is Kind.NUMBER and ":" in token.low) or token.low in ("early", "late")
                    for token in clause.rest
                )
            ):
                return
            yield ended(who, EMPLOYER_SLOTS, canonical(named))
            target = clause.after("for") or _joining(clause)
            yield from employment(
                who, target if is_company(clause, target) else employer_in(clause, "at") if is_name(thing) else ()
            )
        elif lows(thing) in (["my", "job"], ["her", "job"], ["his", "job"], ["the", "company"]) or (
            clause.says("resign") and not thing
        ):
            yield ended(who, ["works_at"])


def done_to(clause: Clause) -> Iterator[Finding]:
    """ "I was promoted", "I got laid off", "Norrby hired me"."""
    passive = clause.verb.passive
    who = clause.subject if passive else clause.discourse.writer
    if clause.says("retire") and passive and clause.holds:
        yield stated(
            who, "role", "retired", sentence(who.label, "is retired"), one=True, ends=[Claim(who.key, "works_at")]
        )
    if not clause.news or not who.animate or not (passive or lows(clause.object)[:1] == ["me"]):
        return
    employer = (
        employer_in(clause, "at", "by", "from")
        if passive
        else clause.subject_words
        if is_name(clause.subject_words)
        else ()
    )
    named = clause.object[0 if passive else 1 :]
    if clause.says("promote", "demote") or (clause.says("bump", "move") and is_occupation(clause.after("to"))):
        yield from occupation(who, clause.after("to"))
    elif clause.says("hire", "poach", "recruit", "headhunt") and not (
        clause.says("headhunt") and "but" in lows(clause.following)
    ):
        yield from employment(who, employer)
        yield from occupation(who, clause.after("as"))
    elif (
        clause.verb.lemma in _DISMISSED and (not clause.says("lay") or clause.has("off")) and not clause.has("up")
    ) or lows(named) in (["redundant"], ["go"]):
        yield ended(who, ["works_at"], canonical(employer) if employer and passive else None)
    elif clause.says("take") and (shift := SHIFTS.get("".join(lows(bare(clause.after("off")))[:1]))):
        yield ended(who, ["work_shift"], shift)
    elif clause.says("make", "name", "appoint") and is_occupation(named):
        yield from occupation(who, named)
    elif clause.says("move", "transfer", "reassign", "put", "switch"):
        target = clause.after("to", "on", "onto")
        if shift := SHIFTS.get("".join(lows(bare(target))[:1])):
            yield stated(who, "work_shift", shift, sentence(who.label, "works the", shift, "shift"), one=True)
        elif clause.has("under") and is_name(boss := clause.after("under")):
            yield relation(who, ("manager",), spell(boss))
        elif not passive:
            yield from team_joined(clause, target, who)


def _now_at(clause: Clause) -> Tokens:
    """ "Changed jobs, now at Solvane"."""
    words = lows(clause.tokens)
    at = next((n for n in range(2, len(words)) if words[n - 2 : n] in (["now", "at"], ["now", "with"])), len(words))
    return leading_name(clause.tokens[at:])


def _joining(clause: Clause) -> Tokens:
    purpose = clause.after("to")
    return purpose[1:] if lows(purpose)[:1] == ["join"] else ()
