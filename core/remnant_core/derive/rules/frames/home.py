"""Where someone lives, and where they are from."""

from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.vocabulary import COUNTRIES, KNOWN, is_organisation, is_place, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import singular
from remnant_core.derive.rules.grammar.phrases import bare, canonical, head, is_vague, leading_name
from remnant_core.derive.rules.grammar.referents import Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence
from remnant_core.text.periods import Grain

_SLOTS = ("lives_in", "lives_in_country")
_STREETS = frozenset(
    {"street", "st", "road", "rd", "avenue", "ave", "lane", "drive", "way", "close", "court", "terrace"}
)
_NOT_HOMES = frozenset(
    {"room", "gate", "desk", "table", "floor", "seat", "level", "phase", "step", "chapter", "plan", "team"}
)


def home(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if who.sort in (Sort.NAME, Sort.THING) and clause.says("be") and clause.holds:
        yield from _named_as_home(clause)
    if not who.animate or (who.sort is Sort.NAME and kind_of(clause.subject_words)):
        return
    if clause.says("live", "reside") or (clause.says("base", "locate", "settle") and clause.verb.passive):
        yield from _lives(clause)
    elif (clause.says("move", "relocate", "settle", "emigrate", "immigrate") and clause.news) or (
        clause.says("shift") and clause.news and is_place(clause.after("to"))
    ):
        yield from _moved(clause)
    elif (
        clause.says("be")
        and clause.holds
        and clause.particle == "from"
        and (origin := leading_name(clause.after("from")))
    ):
        yield stated(who, "comes_from", canonical(origin), sentence(who.label, "is from", spell(origin)))
    elif (
        clause.says("be")
        and clause.holds
        and clause.particle in ("in", "back", "up", "down", "over", "out")
        and _has_settled(clause)
    ):
        yield from residence(who, place_of(clause, clause.after("in")), moved=True)
    elif (
        clause.says("be")
        and clause.ceased
        and clause.particle == "in"
        and (left := place_of(clause, clause.after("in")))
    ):
        yield ended(who, _SLOTS, canonical(left))
    elif (
        clause.says("bear")
        and clause.verb.passive
        and clause.happened
        and any(t.capital or t.dates for t in clause.rest)
    ):
        yield stated(who, "born", canonical(clause.rest), retell(clause))
    elif (
        clause.says("upgrade", "downsize") and clause.news and head(clause.after("to")) in KNOWN["dwellings"] - {"room"}
    ):
        yield from _moved(clause)
    elif (
        clause.says("be", "become")
        and (clause.holds or clause.news)
        and singular(head(clause.object)) in ("resident", "local")
        and is_place(bare(clause.object)[:-1])
    ):
        yield from residence(who, bare(clause.object)[:-1], moved=clause.changed)
    elif clause.says("buy") and clause.news and head(clause.object) in ("house", "flat", "place", "home"):
        if clause.discourse.surroundings & {"moved", "live", "living", "unpacking"} and not clause.additional:
            yield from residence(who, place_of(clause, clause.after("in")), moved=True)
    elif clause.says("call") and clause.holds and lows(clause.object)[-1:] == ["home"]:
        yield from residence(who, place_of(clause, clause.object[:-1]), moved=False)
    elif (
        clause.says("leave")
        and clause.news
        and is_place(clause.object)
        and (clause.after("for") or "for good" in clause.words)
    ):
        if not (destination := clause.after("for")):
            yield ended(who, _SLOTS, canonical(clause.object))
        elif "for good" in clause.words or clause.verb.tense is Tense.PERFECT:
            yield from residence(who, place_of(clause, destination), moved=True)
    elif (
        clause.says("have", "rent")
        and clause.holds
        and head(clause.object).replace("bedroom", "bed").rpartition("-")[2] in KNOWN["dwellings"] | {"bed"}
        and not clause.additional
    ) and (clause.says("rent") or clause.changed or "live" in lows(clause.following)):
        yield from residence(who, place_of(clause, clause.after("in")), moved=False)


def residence(who: Referent, place: Tokens, moved: bool) -> Iterator[Finding]:
    """A country has a slot of its own: "I live in Portugal" does not end "I live in Lisbon"."""
    if not place:
        return
    name = canonical(place)
    text = sentence(who.label, "live in" if who.label.endswith("parents") else "lives in", spell(place))
    if name.lower() in COUNTRIES:
        ends = [Claim(who.key, "lives_in")] * moved
        yield stated(who, "lives_in_country", name, text, one=True, ends=ends, importance=0.8)
    else:
        ends = [Claim(who.key, "lives_in_country")] * moved
        yield stated(who, "lives_in", name, text, one=True, ends=ends, importance=0.8)


def _lives(clause: Clause) -> Iterator[Finding]:
    who, place = clause.subject, _destination(clause, "in", "near", "outside", "out", "at")
    street = next((words for _, words in clause.groups if _is_street(words)), ())
    if clause.holds and not clause.additional:
        within = any(token.capital and is_place([token]) and token not in place for token in clause.tokens[-4:])
        if within and place and not is_place(place) and not clause.changed and "of" in lows(clause.tokens[-4:]):
            yield stated(who, "neighbourhood", canonical(place), retell(clause), one=True)
        else:
            yield from residence(who, place, moved=clause.changed)
        if street:
            yield stated(
                who, "address", canonical(street), sentence(f"{who.label}'s address is", spell(street)), one=True
            )
        elif not place and head(dwelling := clause.after("in", "on")) in KNOWN["dwellings"] and not is_vague(dwelling):
            yield stated(who, "dwelling", canonical(dwelling), retell(clause), one=True)
        elif not place and ((company := clause.after("with")) or "alone" in clause.words):
            alone = "alone" in clause.words
            if alone or not is_vague(company):
                ends = [Claim(who.key, "lives_with", None if alone or clause.changed else "nobody")]
                yield stated(who, "lives_with", "nobody" if alone else canonical(company), retell(clause), ends=ends)
    elif clause.over and place:
        yield ended(who, _SLOTS, canonical(place))
    elif clause.over and (company := clause.after("with")):
        yield ended(who, ["lives_with"], canonical(company))
    if place and not clause.verb.negated and not clause.verb.modal and clause.verb.tense in (Tense.PAST, Tense.USED_TO):
        yield stated(who, "lived_in", canonical(place), retell(clause), importance=0.4)


def _moved(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if clause.object and lows(clause.object) not in (
        ["house"],
        ["home"],
        ["here"],
        ["flat"],
        ["abroad"],
        ["cities"],
        ["there"],
    ):
        return
    place = _destination(clause, "to", "into", "in")
    origin = clause.after("from") or bare(clause.after("out")[1:])
    if (
        is_organisation(place)
        or clause.has("as")
        or (not is_place(place) and (kind_of(origin) or _is_technical(clause)))
    ):
        return
    if place:
        yield from residence(who, place, moved=True)
    elif origin := place_of(clause, origin):
        yield ended(who, _SLOTS, canonical(origin))
    if street := next((words for word, words in clause.groups if word in ("to", "into") and _is_street(words)), ()):
        yield stated(who, "address", canonical(street), sentence(f"{who.label}'s address is", spell(street)), one=True)
    elif not place and head(dwelling := clause.after("to", "into")) in KNOWN["dwellings"] - {"room", "place"}:
        yield stated(who, "dwelling", canonical(dwelling), sentence(who.label, "lives in", phrase(dwelling)), one=True)
    elif clause.particle == "in" and not is_vague(company := clause.after("with")):
        text = sentence(who.label, "lives with", phrase(company))
        yield stated(who, "lives_with", canonical(company), text, ends=[Claim(who.key, "lives_with")])


def _named_as_home(clause: Clause) -> Iterator[Finding]:
    """ "Ghent is home now", "home is Ghent", "my flat is in Ghent"."""
    subject, writer = clause.subject, clause.discourse.writer
    if subject.sort is Sort.NAME and lows(clause.object) in (
        ["home"],
        ["my", "home"],
        ["our", "home"],
        ["my", "new", "home"],
    ):
        yield from residence(writer, place_of(clause, clause.subject_words), moved=clause.changed)
    elif subject.noun in (("home",), ("flat",), ("apartment",), ("house",), ("place",), ("city",)) and subject.owner:
        ours = subject.owner.speaks and (subject.owned or lows(clause.subject_words) == ["home"])
        if ours:
            yield from residence(writer, place_of(clause, clause.after("in") or clause.object), moved=clause.changed)


def _destination(clause: Clause, *prepositions: str) -> Tokens:
    for preposition, words in clause.groups:
        words = words[1:] if preposition in ("out", "outside") and lows(words)[:1] == ["of"] else words
        leaving = preposition == "out" and not clause.says("base")
        if preposition in prepositions and not leaving and (place := place_of(clause, words)):
            return place
    return clause.discourse.place if lows(clause.object) in (["here"], ["there"]) else ()


def place_of(clause: Clause, words: Tokens) -> Tokens:
    if (
        not words
        or _is_street(words)
        or words[0].low in _NOT_HOMES
        or (kind_of(words) not in ("", "car") and not is_place(words))
    ):
        return ()
    while (
        len(words) > 1 and not words[0].capital and words[0].low not in ("the", "a", "an", "my") and words[-1].capital
    ):
        words = words[1:]  # "sunny Lisbon", "central Leeds"
    if (name := leading_name(words)) and not any(token.kind is not Kind.WORD for token in name):
        return name if len(name) == len(words) or (not words[len(name)].plain and words[len(name)].low != "'s") else ()
    if is_place(words) or (
        lows(words)[:1] == ["the"]
        and len(words) == 2
        and words[1].low in KNOWN["surroundings"] - {"city", "town", "village", "country"}
    ):
        return words
    unlisted = all(token.plain and not token.form and token.low not in KNOWN["not places"] for token in words)
    return words if clause.careless and len(words) <= 2 and unlisted and head(words) not in KNOWN["dwellings"] else ()


def _is_street(words: Tokens) -> bool:
    return len(words) > 1 and words[-1].low in _STREETS and (words[-2].capital or words[0].kind is Kind.NUMBER)


def _is_technical(clause: Clause) -> bool:
    return any(token.kind is Kind.CODE or token.low in KNOWN["software"] for token in clause.sentence)


def _has_settled(clause: Clause) -> bool:
    """ "I'm in Rome now" is usually a trip."""
    around = clause.discourse.surroundings
    resident = (
        around & {"live", "lived", "years", "local"}
        and not around & KNOWN["prospects"]
        and not clause.dated
        and not clause.has("for", "on", "with")
    )
    since = next((words[0] for word, words in clause.groups if word == "since" and words and words[0].dates), None)
    if (
        since
        and clause.verb.tense is Tense.PERFECT
        and not clause.has("for", "on", "with")
        and not around & KNOWN["prospects"]
    ):
        return all(date.grain in (Grain.MONTH, Grain.YEAR) for date in since.dates.values())
    return bool(resident or clause.words & {"for good", "permanently", "these days", "nowadays", "full-time"})
