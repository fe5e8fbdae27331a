"""Anything with one value at a time: "my X is Y", "the deadline moved to Friday", "they raised my rent to 900"."""

from collections.abc import Iterator

from msgspec.structs import replace

from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.contact import contact
from remnant_core.derive.rules.frames.identity import naming
from remnant_core.derive.rules.frames.posts import employment, occupation
from remnant_core.derive.rules.frames.values import (
    aspect_of,
    is_attribute,
    is_open,
    is_value,
    recurs,
    slot_of,
    value_key,
)
from remnant_core.derive.rules.frames.vocabulary import KIND_NOUNS, KNOWN, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import Form
from remnant_core.derive.rules.grammar.phrases import has_figure, head, is_clock, is_name, is_vague
from remnant_core.derive.rules.grammar.referents import Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import phrase, sentence
from remnant_core.facts.model import FactType
from remnant_core.text.dates import Lean

_CHANGING = KNOWN["changing verbs"]
_STANDING = KNOWN["standing verbs"]
_ENDING = {
    "expire": "expiry",
    "end": "end",
    "close": "end",
    "finish": "end",
    "leave": "",
    "arrive": "arrival",
    "renew": "renewal",
}
_ROLES = ("job", "title", "job title", "role", "occupation", "profession", "position")
_EMPLOYERS = ("employer", "company", "workplace")
_PAST = frozenset({"old", "previous", "former", "last", "original", "initial", "first", "other", "only"})
_EMPTY = KNOWN["empty"]
_ASPECTS = ("", " date", " time", " location")


def attributes(clause: Clause) -> Iterator[Finding]:
    subject = clause.subject
    if (
        clause.says("let")
        and lows(clause.rest)[:2] == ["us", "make"]
        and len(clause.object) > 4
        and has_figure(clause.object[-1:])
    ) and (thing := clause.discourse.resolve(clause.object[2:-1])).sort is Sort.THING:
        yield from _valued(clause, thing, "", clause.object[-1:])
    if clause.imperative and not clause.says(
        "change", "update", "set", "make", "email", "call", "text", "reach", "contact", "use"
    ):
        return
    if (
        subject.sort in (Sort.THING, Sort.NAME)
        and subject.owner
        and (subject.sort is Sort.THING or is_attribute(subject))
    ):
        yield from _of_subject(
            clause,
            replace(subject, label=f"the {subject.label.lower()}")
            if subject.sort is Sort.NAME and not subject.label.isupper()
            else subject,
        )
    yield from _project_name(clause)
    if (
        (clause.says(*_CHANGING, "cancel") or _sets_a_figure(clause))
        and clause.object
        and (
            clause.news or (clause.holds and clause.verb.progressive) or (clause.imperative and not clause.verb.negated)
        )
    ):
        thing = clause.discourse.resolve(clause.object)
        whole = (
            len(clause.groups) < 2
            or not clause.groups[1][1]
            or clause.groups[1][0] in ("to", "from", "by", "for", "until", "till", "when", "on")
        )
        if clause.says("rename") and thing.noun[-1:] == ("account",):
            thing = replace(thing, noun=(*thing.noun[:-1], "username"), label=f"{thing.label[:-7]}username")
        if thing.sort is Sort.THING and whole and (not clause.imperative or lows(clause.object)[0] in ("my", "our")):
            thing = _narrowed(thing, clause.after("for") if clause.has("to") else ())
            yield from _cancelled(thing) if clause.says("cancel") else _changed(clause, thing)
    elif clause.says("reach", "email", "text", "call", "contact", "use"):
        yield from contact(clause)
    elif (
        clause.says("be")
        and clause.holds
        and lows(clause.subject_words) == ["that"]
        and lows(clause.object)[:2] == ["my", "new"]
    ):
        value = next((words for words in reversed(clause.discourse.topics) if has_figure(words)), ())
        if is_attribute(thing := clause.discourse.resolve(clause.object)):
            yield from _valued(clause, thing, "", value)
    elif (
        (
            ((clause.says("be") and clause.holds) or (clause.says("become") and clause.news))
            and lows(clause.object)[:1] in (["my"], ["our"])
            and (is_name(clause.subject_words) or has_figure(clause.subject_words))
        )
        and (thing := clause.discourse.resolve(clause.object)).sort is Sort.THING
        and (is_open(thing) or is_attribute(thing))
    ):
        yield from _valued(clause, thing, "", clause.subject_words)


def _sets_a_figure(clause: Clause) -> bool:
    """Whatever was done to the rent, if it was done "to 850" then that is the rent."""
    given = clause.says("add", "compare", "send", "give", "forward", "text", "email", "transfer", "lend", "apply")
    return not given and has_figure(clause.after("to")[:1]) and is_attribute(clause.discourse.resolve(clause.object))


def _of_subject(clause: Clause, thing: Referent) -> Iterator[Finding]:
    verb = clause.verb
    if (
        clause.says("cancel")
        and (verb.passive or (verb.tense is Tense.PERFECT and not clause.object))
        and not verb.negated
        and verb.tense is not Tense.FUTURE
        and not verb.modal
    ):
        yield from _cancelled(thing)
    elif (
        clause.says(*_CHANGING)
        and clause.has("to", "until", "till")
        and (clause.news or (clause.holds and (verb.passive or verb.progressive)))
    ):
        yield from _changed(clause, thing)
    elif clause.says(*_STANDING, *_ENDING) or (clause.says("have") and has_figure(clause.object[:1])):
        planned = verb.tense is Tense.FUTURE and not verb.negated and (has_figure(clause.rest) or clause.changed)
        preposition, value = _value(clause)
        if clause.says("have"):
            thing = replace(thing, noun=(*thing.noun, clause.object[-1].low), label=thing.label)
        elif suffix := _ENDING.get(verb.lemma):
            thing = replace(thing, noun=(*thing.noun, suffix))
        if clause.holds or planned or (clause.news and verb.passive and clause.says("schedule", "set", "book")):
            yield from _valued(
                clause, thing, preposition, value, linking=clause.says("be", "stand", "remain", "set", "schedule")
            )
        elif clause.over and value and thing.owner:
            yield ended(thing.owner, [slot_of(thing) + aspect_of(preposition, value)], value_key(thing, value))


def _value(clause: Clause) -> tuple[str, Tokens]:
    """The value, and the preposition that leads to it."""
    groups = [(word, words) for word, words in clause.groups if words and lows(words) != ["due"]]
    if not groups or (clause.says("come") and clause.particle == "up"):
        return "", ()
    preposition, value = groups[0]
    if preposition == "to" and value[0].form & Form.BASE:
        return "", ()
    if preposition not in (
        "",
        "when",
        "on",
        "at",
        "in",
        "for",
        "to",
        "about",
        "around",
        "by",
        "called",
        "named",
        "under",
        "every",
        "behind",
        "inside",
    ):
        return "", ()
    for word, words in groups[1:2]:  # "on Friday at 3pm", "$40 per month", "9 to 5"
        if (word in ("at", "on", "when", "to") and has_figure(words)) or word == "per":
            first = clause.rest.index(value[0])
            value = list(clause.rest[first : clause.rest.index(words[-1]) + 1])
    return {"when": "on", "for": "on", "to": "", "every": ""}.get(preposition, preposition), value


def _changed(clause: Clause, thing: Referent) -> Iterator[Finding]:
    value = next((words for word, words in clause.groups if word in ("to", "until", "till", "through") and words), [])
    if not value or (value[0].form and not has_figure(value) and not is_open(thing)):
        return
    following = clause.rest[clause.rest.index(value[-1]) + 1 :]
    if len(following) > 1 and following[0].low == "at" and has_figure(following[1:2]):
        value = [*value, *following[:2]]
    moved = (
        is_name(value) and not value[0].low.endswith("days") and clause.says("move", "relocate") and not is_open(thing)
    )
    yield from _valued(
        clause,
        thing,
        "on"
        if value[0].dates or value[0].low.endswith("days")
        else "at"
        if is_clock(value[0])
        else "in"
        if moved
        else "",
        value,
    )


def _project_name(clause: Clause) -> Iterator[Finding]:
    named = clause.says("call", "name") and clause.verb.passive and clause.holds
    if not named and not (clause.says("rename") and clause.news):
        return
    thing = clause.subject_words if clause.verb.passive else clause.object
    name = clause.after("to") or (clause.object if clause.verb.passive else ())
    if len(thing) == 2 and (noun := thing[1].low) in ("project", "repo", "team") and is_name(name):
        text = sentence("the", noun, "is named", spell(name))
        yield stated(clause.discourse.group, f"{noun} name", spell(name), text, FactType.PROJECT_STATE, one=True)


def _cancelled(thing: Referent) -> Iterator[Finding]:
    if thing.owner and is_attribute(thing):
        yield ended(thing.owner, [slot_of(thing) + aspect for aspect in _ASPECTS])


def _valued(
    clause: Clause, thing: Referent, preposition: str, value: Tokens, linking: bool = True
) -> Iterator[Finding]:
    owner, predicate = thing.owner, slot_of(thing)
    if predicate in ("goal", "plan", "dream", "aim") and not has_figure(value[:1]):
        return
    predicate = "target" if predicate == "goal" else predicate  # goals stand side by side in a slot of that name
    if lows(clause.subject_words) == ["it"] and not (
        has_figure(value) or is_name(value) or (len(value) == 1 and clause.changed)
    ):
        return
    if (
        not owner
        or not value
        or (_PAST & set(thing.noun[:1]) and predicate not in ("last name", "name"))
        or (thing.noun[-1] in _EMPTY and thing.noun[-2:] != ("entry", "point"))
        or len(thing.noun) > 6
    ):
        return
    if (
        value[0].low in ("a", "an")
        and len(value) > 1
        and not (
            predicate in _ROLES
            or has_figure(value[:2])
            or is_name(value[1:])
            or predicate.startswith(("favorite", "go-to", "preferred"))
        )
    ):
        return
    if predicate in ("name", "goes_by") and clause.after("on", "in"):
        return  # on a form, or in another language
    if predicate in ("name", "goes_by") and owner.animate and thing.owned:
        yield from naming(
            owner,
            [replace(token, capital=True) for token in value] if clause.careless and len(value) < 3 else value,
            predicate,
        )
    elif predicate in _ROLES and thing.owned and not preposition:
        if is_name(value) or value[-1].low in KNOWN["occupations"] or "title" in predicate:
            yield from occupation(owner, value)
    elif predicate in _EMPLOYERS and thing.owned and is_name(value) and not preposition:
        yield from employment(owner, value)
    elif (
        (predicate in KIND_NOUNS and not has_figure(value[:1]))
        or (kind_of(value) and "favorite" not in predicate)
        or (value[0].form & Form.BASE and preposition == "")
    ):
        return  # a tool or an aim, which have frames of their own
    elif is_value(thing, preposition, value) and not _is_elsewhere(clause, thing, value):
        slot = predicate + aspect_of(preposition, value)
        verb = "are" if thing.noun[-1].endswith("s") and not thing.noun[-1].endswith(("ss", "us")) else "is"
        if clause.verb.passive and clause.says("call", "name"):
            verb, slot = f"{verb} named", f"{predicate} name"
        elif not linking and not clause.verb.passive:
            verb = (
                clause.verb_words[-1].low
                if clause.verb.tense is Tense.PRESENT and not clause.verb.progressive
                else f"will {clause.verb.lemma}"
            )
        told = [replace(token, dates={}) for token in value] if recurs(thing) else value
        worded = (
            phrase(told)
            if preposition in ("on", "in") and told[0].dates and told[0].dates[Lean.FUTURE].relative
            else f"{preposition} {phrase(told)}".strip()
        )
        text = sentence(thing.label, verb, "due" * ("due" in clause.words and "due" not in thing.noun), worded)
        kind = (
            FactType.PREFERENCE if "favorite" in slot else FactType.FACTUAL if thing.owned else FactType.PROJECT_STATE
        )
        kind = FactType.GOAL if thing.noun[-1] in ("goal", "target") else kind
        several = clause.additional or (verb == "are" and "favorite" in slot)
        yield stated(owner, slot, value_key(thing, value), text, kind, one=not several, importance=0.7)


def _is_elsewhere(clause: Clause, thing: Referent, value: Tokens) -> bool:
    """ "The rent is 900 at the other place" is not the writer's rent."""
    others = (
        words
        for word, words in clause.groups
        if word in ("at", "in", "for")
        and words
        and words[-1] not in value
        and words[-1].low not in thing.noun
        and head(words) not in ("codebase", "repo", "project", "now", "production")
    )
    return not thing.owned and any(not has_figure(words) and not is_name(words) for words in others)


def _narrowed(thing: Referent, purpose: Tokens) -> Referent:
    if not purpose or is_vague(purpose):
        return thing
    return replace(thing, noun=(*thing.noun, "for", *lows(purpose)), label=f"{thing.label} for {phrase(purpose)}")
