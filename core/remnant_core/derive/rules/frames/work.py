"""Employer, role, team and place of study."""

from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_occupation, is_organisation, is_place, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import bare, canonical, head, is_name, is_vague, leading_name
from remnant_core.derive.rules.grammar.referents import Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence

_EMPLOYERS = ("works_at", "also_works_at")
_WORKPLACES = (
    KNOWN["organisations"]
    | {"bakery", "cafe", "shop", "store", "restaurant", "factory", "warehouse", "library"}
    | {
        *(
            "charity",
            "nonprofit",
            "museum",
            "hotel",
            "bar",
            "pub",
            "pharmacy",
            "supermarket",
            "bookshop",
            "government",
            "myself",
        ),
    }
)
_DISMISSED = frozenset({"fire", "sack", "lay", "dismissed", "terminated"})
_ARRANGEMENTS = {"remotely": "remote", "remote": "remote", "home": "remote", "hybrid": "hybrid", "office": "office"} | {
    "on-site": "office",
    "onsite": "office",
}
_SHIFTS = {"nights": "night", "night": "night", "days": "day", "day": "day"}


def work(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if (
        clause.says("be")
        and clause.holds
        and who.speaks
        and clause.changed
        and lows(clause.after("in", "at")) == ["the", "office"]
        and clause.words & {"full time", "full-time", "back"}
    ):
        yield stated(who, "work_arrangement", "office", sentence(who.label, "works in the office"), one=True)
    if clause.verb.passive or not who.animate or who.sort is Sort.NAME:
        yield from _done_to(clause)
    if not who.animate or (who.sort is Sort.GROUP and not clause.says("work")):
        return
    if clause.says("work", "employ", "teach", "intern", "lecture") and not (
        clause.says("employ") and not clause.verb.passive
    ):
        yield from _works(clause)
    elif clause.says("be", "become"):
        yield from _is(clause)
    elif clause.says("study", "attend", "go") and (school := _school(clause)):
        if clause.holds:
            yield stated(who, "studies_at", canonical(school), retell(clause), one=True)
        elif clause.over:
            yield ended(who, ["studies_at"], canonical(school))
    elif (
        clause.says("do", "run", "lead", "manage", "head")
        and clause.holds
        and not is_vague(clause.object)
        and _is_company(clause, firm := clause.after("at"))
        and not clause.verb.progressive
        and (not clause.says("do") or head(clause.object) in KNOWN["fields"])
    ):
        yield from employment(who, firm, clause.additional)
        yield stated(who, "works_on", canonical(clause.object), retell(clause))
    elif clause.says("have") and clause.holds and head(clause.object) in ("job", "position", "role"):
        yield from _post(clause, _employer(clause, "at", "with"), clause.after("as"))
    elif clause.news:
        yield from _joined(clause)
        yield from _left(clause)


def employment(who: Referent, employer: Tokens, additional: bool = False) -> Iterator[Finding]:
    if employer:
        verb = "also works at" if additional else "works at"
        text = sentence(
            who.label, "works for themselves" if employer[0].low == "myself" else f"{verb} {spell(employer)}"
        )
        yield stated(who, _EMPLOYERS[additional], canonical(employer), text, one=not additional, importance=0.8)


def occupation(who: Referent, role: Tokens, additional: bool = False) -> Iterator[Finding]:
    if role and not is_vague(role) and len(role) <= 7:
        title = spell([token for token in bare(role) if token.low != "new"])
        article = (
            ""
            if "of" in lows(role)
            else "the"
            if role[0].low == "the"
            else "an"
            if title[0].lower() in "aeiou"
            else "a"
        )
        text = sentence(who.label, "is also" if additional else "is", article, title)
        yield stated(
            who, "other_role" if additional else "role", canonical(role), text, one=not additional, importance=0.8
        )


def _post(clause: Clause, employer: Tokens, role: Tokens) -> Iterator[Finding]:
    beside = clause.additional or bool(clause.words & {"weekends", "saturdays", "sundays", "evenings", "volunteer"})
    yield from employment(clause.subject, employer, beside)
    yield from occupation(clause.subject, role, beside)
    if role and clause.changed and not beside:
        yield ended(clause.subject, ["is"], "student")


def _works(clause: Clause) -> Iterator[Finding]:
    who, employer, role = clause.subject, _employer(clause, "at", "for", "by"), clause.after("as")
    if clause.says("teach") and not employer:
        return
    if clause.over:
        if employer:
            yield ended(who, _EMPLOYERS, canonical(employer))
        if role:
            yield ended(who, ["role", "other_role"], canonical(role))
    if clause.verb.tense in (Tense.PAST, Tense.USED_TO) and not (clause.verb.negated or clause.verb.modal) and employer:
        yield stated(who, "worked_at", canonical(employer), retell(clause), importance=0.4)
    mode = next((_ARRANGEMENTS[low] for low in lows(clause.rest) if low in _ARRANGEMENTS), "")
    if mode and clause.over:
        yield ended(who, ["work_arrangement"], mode)
    if not clause.holds:
        return
    yield from _post(clause, employer, role)
    yield from _team(clause, clause.after("on", "in"))
    if clause.says("teach") and not is_vague(clause.object):
        yield stated(who, "teaches", canonical(clause.object), sentence(who.label, "teaches", phrase(clause.object)))
    elif employer or role:
        return
    elif mode and not any(token.kind is Kind.NUMBER or token.low.endswith("days") for token in clause.rest):
        yield stated(who, "work_arrangement", mode, retell(clause), one=not clause.additional)
    elif shift := next((_SHIFTS[low] for low in lows(bare(clause.object))[:1] if low in _SHIFTS), ""):
        yield stated(who, "work_shift", shift, retell(clause), one=True)
    elif (
        (field := clause.after("in"))
        and len(field) <= 2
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
    employer = _employer(clause, "at", "for", "with")
    if (
        is_occupation(role)
        and role[0].low not in ("my", "our", "your", "his", "her", "their", "no")
        and "'s" not in lows(role)
    ):
        if clause.holds or (clause.says("become") and clause.news):
            if head(role) == "student":
                yield stated(who, "is", "student", retell(clause))
                if school := _school(clause):
                    yield stated(
                        who, "studies_at", canonical(school), sentence(who.label, "studies at", spell(school)), one=True
                    )
            elif role[0].low == "the" and clause.has("on", "for") and not employer:
                yield stated(who, "other_role", canonical(clause.rest), retell(clause))
            else:
                yield from _post(clause, employer, role)
        elif clause.over:
            yield ended(who, ["role", "other_role", "is"], canonical(role))
    elif not role and employer and clause.particle in ("at", "with", "over"):
        if clause.ceased:
            yield ended(who, _EMPLOYERS, canonical(employer))
        elif clause.holds and _is_employed_there(clause, employer):
            yield from _post(clause, employer, clause.after("as"))
    elif clause.holds and (lows(role) in (["unemployed"], ["jobless"]) or lows(clause.rest) == ["between", "jobs"]):
        yield stated(who, "works_at", "nowhere", retell(clause), one=True)
    elif clause.holds and lows(role) in (["self-employed"], ["freelance"]):
        yield stated(who, "works_at", "myself", retell(clause), one=not clause.additional)
    elif clause.holds and lows(role) in (["remote"], ["hybrid"]):
        yield stated(who, "work_arrangement", role[0].low, retell(clause), one=True)
    elif clause.holds and not role:
        yield from _team(clause, clause.after("on", "in"))


def _is_employed_there(clause: Clause, employer: Tokens) -> bool:
    """ "I'm at Costco now" is usually a shopping trip."""
    lasting = clause.words & {"these days", "nowadays", "years", "months", "since", "full-time"} or clause.has("as")
    about_work = any(
        token.low in KNOWN["jobs"] or token.low in ("jobs", "left", "quit", "companies") for token in clause.sentence
    )
    return (
        is_name(employer)
        and bool(lasting or (clause.changed and about_work))
        and not (clause.particle == "with" and not about_work and not is_organisation(employer))
    )


def _joined(clause: Clause) -> Iterator[Finding]:
    who, thing = clause.subject, clause.object
    job = next(
        (
            words
            for word, words in clause.groups
            if word in ("", "to", "into", "on") and head(words) in KNOWN["jobs"] | {"jobs", "work"}
        ),
        (),
    )
    role = clause.after("as")
    if (
        clause.says("get", "start", "begin", "take", "land", "accept", "move", "switch", "change", "find", "sign")
        and job
    ):
        pending = (
            head(job) == "offer"
            and not clause.says("accept")
            or any(t.low in ("start", "starting", "starts") for t in clause.following)
        )
        if not pending:
            titled = [token for token in bare(job)[:-1] if token.low != "new"]
            employer = _employer(clause, "at", "with", "for", "from" if head(job) == "offer" else "to")
            yield from _post(clause, employer, role or (titled if is_occupation(titled) else ()))
            if not employer and not clause.additional and ("new" in lows(job) or head(job) == "jobs") and not role:
                yield ended(who, ["works_at"])
    elif clause.says("start", "begin") and not thing and (role or clause.particle in ("at", "with")):
        if school := _school(clause) if not role else ():
            yield stated(who, "studies_at", canonical(school), retell(clause), one=True)
        else:
            yield from _post(clause, _employer(clause, "at", "with"), role)
    elif clause.says("join", "rejoined") and head(thing) == "team" and len(thing) > 2:
        yield from _team(clause, thing)
        yield from _post(clause, _employer(clause, "at"), role)
    elif (
        clause.says("join", "rejoined")
        and _is_company(clause, thing)
        and (role or not clause.has("for", "on", "at", "in", "to", "with"))
    ):
        yield from _post(clause, thing, role)
    elif (
        clause.says("move", "switch", "transfer", "go", "jump")
        and not thing
        and (target := leading_name(clause.after("to")) or clause.after("to"))
    ):
        if head(target) == "team":
            yield from _team(clause, target)
        elif clause.says("transfer") and (school := _school(clause)):
            yield stated(
                who, "studies_at", canonical(school), sentence(who.label, "studies at", spell(school)), one=True
            )
        elif is_name(target) and not clause.says("go") and not is_place(target) and not kind_of(target):
            if role or (is_organisation(target) and "bank" not in lows(target) and clause.says("move", "jump")):
                yield from _post(clause, target, role)
    elif clause.says("go") and lows(thing) in (["freelance"], ["self-employed"]):
        yield stated(who, "works_at", "myself", sentence(who.label, "is", thing[0].low), one=True)
    elif clause.says("make", "qualified", "retrained") and is_occupation(role or thing) and (role or thing[0].plain):
        yield from occupation(who, role or thing)


def _left(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    thing = clause.object or clause.after("from")
    if clause.says("retire") and (not clause.object):
        text = sentence(who.label, "is retired")
        yield stated(who, "role", "retired", text, one=True, ends=[Claim(who.key, "works_at")])
    elif clause.says("graduate") or (clause.says("drop") and clause.particle == "out"):
        if clause.says("graduate") and clause.rest:
            yield stated(
                who, "graduated", canonical(thing) or "yes", retell(clause), ends=[Claim(who.key, "is", "student")]
            )
        yield ended(who, ["studies_at"], canonical(thing) if is_name(thing) else None)
    elif clause.says("quit", "leave", "resign", "lose"):
        post = head(thing) in KNOWN["jobs"] or not thing
        named = (_employer(clause, "at", "with") if post else ()) or (thing if _is_company(clause, thing) else ())
        if named and not clause.says("lose") or (named and head(thing) == "job"):
            if (
                clause.says("leave")
                and is_name(thing)
                and any(
                    token.kind is Kind.NUMBER and ":" in token.low or token.low in ("early", "late")
                    for token in clause.rest
                )
            ):
                return
            yield ended(who, _EMPLOYERS, canonical(named))
            target = clause.after("for") or _joining(clause)
            yield from employment(
                who, target if _is_company(clause, target) else _employer(clause, "at") if is_name(thing) else ()
            )
        elif lows(thing) in (["my", "job"], ["her", "job"], ["his", "job"], ["the", "company"]) or (
            clause.says("resign") and not thing
        ):
            yield ended(who, ["works_at"])


def _done_to(clause: Clause) -> Iterator[Finding]:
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
        _employer(clause, "at", "by", "from")
        if passive
        else clause.subject_words
        if is_name(clause.subject_words)
        else ()
    )
    named = clause.object[0 if passive else 1 :]
    if clause.says("promote"):
        yield from occupation(who, clause.after("to"))
    elif clause.says("hire"):
        yield from employment(who, employer)
        yield from occupation(who, clause.after("as"))
    elif (
        clause.verb.lemma in _DISMISSED
        and (not clause.says("lay") or clause.has("off"))
        and not clause.has("up")
        or lows(named) in (["redundant"], ["go"])
    ):
        yield ended(who, ["works_at"], canonical(employer) if employer and passive else None)
    elif clause.says("make", "name", "appointed") and is_occupation(named):
        yield from occupation(who, named)
    elif clause.says("move", "transfer", "reassigned", "put", "switch"):
        target = clause.after("to", "on", "onto")
        if shift := _SHIFTS.get("".join(lows(bare(target))[:1])):
            yield stated(who, "work_shift", shift, sentence(who.label, "works the", shift, "shift"), one=True)
        elif not passive:
            yield from _team(clause, target, who)


def _team(clause: Clause, team: Tokens, who: Referent | None = None) -> Iterator[Finding]:
    who = who or clause.subject
    if head(team) == "team" and len(team) > 2 and team[0].low == "the" and not is_vague(team):
        sport = KNOWN["sports"].intersection(lows(team))
        text = sentence(who.label, "is on", spell(team))
        yield stated(
            who, "sports_team" if sport else "team", canonical(team), text, one=not (sport or clause.additional)
        )


def _employer(clause: Clause, *prepositions: str) -> Tokens:
    for preposition, words in clause.groups:
        if preposition in ("called", "named") and is_name(words):
            return words
    for preposition, words in clause.groups:
        if preposition not in prepositions or not words or words[0].kind is Kind.DATE:
            continue
        if (name := leading_name(words)) and (len(name) == len(words) or not words[len(name)].plain):
            return name
        if head(words) in _WORKPLACES and (not is_vague(words) or lows(words) == ["myself"]):
            return words
        unlisted = all(token.plain and token.kind is Kind.WORD and not token.form for token in words)
        if (
            clause.careless
            and len(words) <= 2
            and unlisted
            and head(words) not in ("home", "night", "nights", "hours", "years", "free", "times", "fun", "ages")
        ):
            return words
    return ()


def _is_company(clause: Clause, words: Tokens) -> bool:
    if not words or is_place(words) or KNOWN["clubs"].intersection(lows(words)) - {"group"}:
        return False
    if words[0].low in ("a", "an"):
        return head(words) in ("startup", "company", "firm", "agency")
    plain = clause.careless and len(words) == 1 and words[0].plain
    return (is_name(words) or plain) and (words[0].low != "the" or is_organisation(words) or words[-1].text.isupper())


def _school(clause: Clause) -> Tokens:
    words = leading_name(clause.after("at", "to") or clause.object)
    academic = {"university", "college", "school", "uni", "institute", "academy", "state"}.intersection(lows(words))
    return (
        words
        if is_name(words) and (academic or clause.says("study", "be")) and (clause.has("at", "to") or academic)
        else ()
    )


def _joining(clause: Clause) -> Tokens:
    purpose = clause.after("to")
    return purpose[1:] if lows(purpose)[:1] == ["join"] else ()
