"""What the frames of work share: finding an employer in a clause, and the facts of a post."""

from collections.abc import Iterator

from msgspec.structs import replace

from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.home import residence
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_organisation, is_place
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import bare, canonical, head, is_name, is_vague, leading_name
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.wording import sentence

EMPLOYER_SLOTS = ("works_at", "also_works_at")
_WORKPLACES = (KNOWN["organisations"]) | KNOWN["workplaces"]
_NO_WORKPLACES = frozenset(
    {"desk", "table", "computer", "pace", "weekend", "weekends", "office", "time", "level", "speed", "rate"}
)
SHIFTS = {"nights": "night", "night": "night", "days": "day", "day": "day"}


def employment(who: Referent, employer: Tokens, additional: bool = False) -> Iterator[Finding]:
    if employer:
        verb = "also works at" if additional else "works at"
        text = sentence(
            who.label, "works for themselves" if employer[0].low == "myself" else f"{verb} {spell(employer)}"
        )
        yield stated(who, EMPLOYER_SLOTS[additional], canonical(employer), text, one=not additional, importance=0.8)


def occupation(who: Referent, role: Tokens, additional: bool = False) -> Iterator[Finding]:
    if "and" in lows(role) and role[0].kind is Kind.NUMBER:  # "50 and a designer"
        role = role[lows(role).index("and") + 1 :]
    if role and not is_vague(role) and len(role) <= 7:
        for token in role:
            if token.capital and token.low.endswith("-based"):
                yield from residence(who, [replace(token, text=token.text[:-6], low=token.low[:-6])], moved=False)
        role = [token for token in role if not token.low.endswith("-based")]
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


def post_held(clause: Clause, employer: Tokens, role: Tokens) -> Iterator[Finding]:
    beside = clause.additional or bool(clause.words & {"weekends", "saturdays", "sundays", "evenings", "volunteer"})
    yield from employment(clause.subject, employer, beside)
    yield from occupation(clause.subject, role, beside)
    if role and clause.changed and not beside:
        yield ended(clause.subject, ["is"], "student")
        if employer:
            yield ended(clause.subject, ["studies_at"])


def team_joined(clause: Clause, team: Tokens, who: Referent | None = None) -> Iterator[Finding]:
    who = who or clause.subject
    if head(team) == "team" and len(team) > 2 and team[0].low == "the" and not is_vague(team):
        sport = KNOWN["sports"].intersection(lows(team))
        text = sentence(who.label, "is on", spell(team))
        yield stated(
            who, "sports_team" if sport else "team", canonical(team), text, one=not (sport or clause.additional)
        )


def employer_in(clause: Clause, *prepositions: str) -> Tokens:
    for preposition, words in clause.groups:
        if preposition in ("called", "named") and is_name(words):
            return words
    for preposition, words in clause.groups:
        if preposition not in prepositions or not words or words[0].kind is Kind.DATE:
            continue
        if (name := leading_name(words)) and (len(name) == len(words) or not words[len(name)].plain):
            personal = preposition == "for" and not {"he", "she", "boss", "manager"}.isdisjoint(lows(clause.following))
            return () if personal else name
        premises = (
            preposition == "at"
            and words[0].low in ("a", "an", "the")
            and head(words) not in _NO_WORKPLACES
            and clause.says("work")
        )
        if (head(words) in _WORKPLACES or (premises and not clause.verb.progressive)) and (
            not is_vague(words) or lows(words) == ["myself"]
        ):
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


def is_company(clause: Clause, words: Tokens) -> bool:
    if not words or is_place(words) or KNOWN["clubs"].intersection(lows(words)) - {"group"}:
        return False
    if words[0].low in ("a", "an"):
        return head(words) in ("startup", "company", "firm", "agency")
    plain = clause.careless and len(words) == 1 and words[0].plain
    return (is_name(words) or plain) and (words[0].low != "the" or is_organisation(words) or words[-1].text.isupper())


def school_in(clause: Clause) -> Tokens:
    words = leading_name(clause.after("at", "to") or clause.object)
    academic = {
        "university",
        "college",
        "school",
        "uni",
        "institute",
        "academy",
        "state",
        "primary",
        "nursery",
        "elementary",
        "high",
    }.intersection(lows(words))
    return (
        words
        if is_name(words) and (academic or clause.says("study", "be")) and (clause.has("at", "to") or academic)
        else ()
    )
