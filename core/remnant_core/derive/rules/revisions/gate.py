"""The one gate that every retirement passes, whichever frame or revision proposed it.

A rule matches the core of a clause and overlooks the rest. But the rest is what tells "we use SQLite now" from "we use
SQLite in the tests now". So each phrase must be accounted for: by the old fact, by the new value, or as a mere reason
or circumstance. One that is left over limits the change, and the old fact stands.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from remnant_core.derive.rules.beliefs import Belief, Beliefs, stems
from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_organisation, kind_of
from remnant_core.derive.rules.grammar.assertions import holds_phrase
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.figures import figures
from remnant_core.derive.rules.grammar.lexicon import Form, singular
from remnant_core.derive.rules.grammar.phrases import attachments, head, is_clock, is_name
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.revisions.namesakes import in_another_sense, of_another_thing
from remnant_core.derive.rules.revisions.said import CUES
from remnant_core.facts.model import FactType
from remnant_core.text.periods import Grain
from remnant_core.text.wordlists import load_words

_CUES = load_words(__file__)
_PARTICULAR = frozenset({"the", "this", "that", "these", "those", "my", "our", "one"})


def admitted(clause: Clause, findings: list[Finding], known: Beliefs) -> list[Finding]:
    """If the clause would end a fact that it only makes an exception to, nothing that it says is lasting."""
    values = frozenset(word.lower() for f in findings if f.claim and f.one for word in (f.claim.object or "").split())
    for finding in findings:
        for old in known.ended_by(finding, clause.said_at):
            limited = _for_a_while(clause, old) or _in_one_setting(clause, old, values) or _is_routine(clause, old)
            if limited or of_another_thing(clause, old) or in_another_sense(clause, old):
                return []
    return findings


def _is_routine(clause: Clause, old: Belief) -> bool:
    """Some things happen all the time and change nothing. They end a fact only if they are said to be for good."""
    if clause.changed or not _CUES["lasting"].isdisjoint(lows(clause.sentence)):
        return False
    predicate, words = old.claim.predicate, lows(clause.sentence)
    if "so" in words and not _CUES["mishaps"].isdisjoint(words[: words.index("so")]) and clause.happened:
        return True  # a way round it
    if old.kind is FactType.INSTRUCTION:
        return clause.imperative and clause.says("skip", "leave", "omit")
    if predicate.startswith("frequency of"):
        return clause.says("cancel") and clause.verb.passive
    if predicate.startswith("uses"):
        return clause.says("quit", "close", "leave") and not clause.object and bool(kind_of(clause.subject_words))
    return predicate == "wears" and clause.says("take", "remove")


def _phrases(clause: Clause) -> Iterator[tuple[str, Tokens]]:
    """Each preposition with its phrase, before the subject and after the verb."""
    for word, phrase in (*attachments(_lead(clause)), *clause.groups):
        if word == "to" and _is_purpose(phrase):
            return  # the rest says why
        if word and phrase:
            yield word, phrase


def _lead(clause: Clause) -> Tokens:
    """What comes before the subject: "on my machine"."""
    core = [*clause.subject_words, *clause.verb_words]
    return [t for t in clause.tokens if core and t.end <= core[0].start and t.kind is not Kind.MARK]


def _is_purpose(phrase: Tokens) -> bool:
    return bool(phrase) and bool(phrase[0].form & Form.BASE) and not phrase[0].capital


def _for_a_while(clause: Clause, old: Belief) -> bool:
    following = [token.lemma or token.low for token in clause.following]
    if following[:1] in (["while"], ["whilst"]) and not (clause.happened and "was" in lows(clause.following)):
        return True
    if clause.happened and clause.verb.lemma in _CUES["halting"] and _is_taken_up_again(following):
        return True
    aims = (phrase[0].low for word, phrase in clause.groups if word == "to" and phrase and not phrase[0].capital)
    if not _CUES["errands"].isdisjoint(aims) and not _is_final(clause) and not clause.says("need", "have"):
        return True
    if clause.imperative and holds_phrase(clause.sentence, _CUES["once"]):
        return True
    ongoing = clause.verb.tense is Tense.PERFECT and (clause.current or clause.verb.negated)
    for word, phrase in _phrases(clause):
        if word == "for" and _is_span(phrase) and not ongoing and not _measures(phrase, old):
            return True
        bounded = word in ("until", "till") or (word == "through" and phrase[0].dates and not clause.happened)
        if bounded and not old.figures:
            return True
        if word == "during" and not (clause.happened and _is_final(clause)):
            return True
    dated = "date" in old.figures and not old.claim.predicate.startswith("frequency")
    return not dated and _is_one_occasion(clause)


def _is_taken_up_again(following: list[str]) -> bool:
    return not _CUES["restarting"].isdisjoint(following) and not {"it", "back"}.isdisjoint(following)


def _is_span(phrase: Tokens) -> bool:
    """ "A couple of weeks", "the winter", "today"."""
    last = singular(phrase[-1].low.split()[-1])
    whole_month = any(date.grain is Grain.MONTH for date in phrase[0].dates.values())
    return (whole_month or last in _CUES["spans"]) and phrase[0].low not in ("my", "our")


def _measures(phrase: Tokens, old: Belief) -> bool:
    """In "logs are kept for 90 days" the span is the value."""
    spans = _CUES["spans"] & (old.topic | old.figures.keys())
    return bool(phrase[0].dates and "date" in old.figures) or bool(spans and (figures(phrase) or old.figures))


def _is_one_occasion(clause: Clause) -> bool:
    """What is so "tomorrow" or "this month" is not so for good, unless it starts then."""
    if clause.verb.tense is not Tense.PRESENT or clause.verb.shifted or clause.words & _CUES["starting"]:
        return False
    if clause.verb.modal and clause.date and clause.date.grain is Grain.DAY and not clause.changed:
        return True
    days = (before.low for before, token in pairwise(clause.tokens) if token.low in _CUES["occasions"])
    return bool(clause.words & _CUES["occasions"]) and "now" not in clause.words and "from" not in days


def _in_one_setting(clause: Clause, old: Belief, values: frozenset[str]) -> bool:
    if _is_final(clause):
        return False
    if clause.words & _CUES["settings"] - old.topic:
        return True
    if "here" in clause.words and (clause.imperative or clause.verb.modal):
        return True
    phrases = list(_phrases(clause))
    bare = not clause.object and not clause.ceased and not clause.says("switch", "migrate", "upgrade", "move")
    complement = clause.groups[1][1] if bare and len(clause.groups) > 1 else None
    return any(
        _narrows(word, phrase, clause, old)
        for word, phrase in phrases
        if (phrase is not complement or word == "to") and not (values and values >= {t.low for t in phrase if t.plain})
    )


def _narrows(word: str, phrase: Tokens, clause: Clause, old: Belief) -> bool:
    """Whether a phrase names a place, purpose or time that the old fact did not."""
    if word in ("after", "before"):
        return (is_clock(phrase[0]) or phrase[0].low in _CUES["times of day"]) and "clock" not in old.figures
    removed = word == "from" and clause.object and clause.verb.lemma in _CUES["removing"]
    addressed = word == "to" and old.kind is FactType.INSTRUCTION and phrase[0].low in _PARTICULAR
    if word not in _CUES["scoping"] and not removed and not addressed:
        return False
    if word == "for" and lows(phrase) in (["this"], ["that"], ["these"]):
        return True
    if phrase[0].dates or figures(phrase).keys() & old.figures.keys():
        return False
    if _replaces_value(word, phrase, clause, old) or singular(head(phrase)) in KNOWN["reasons"]:
        return False
    if clause.happened and (head(phrase) in _CUES["occasions of change"] or re.fullmatch("[qh][1-4]", phrase[0].low)):
        return False
    if old.claim.predicate == "role" and word in ("at", "in") and (is_name(phrase) or is_organisation(phrase)):
        return False  # where the new job is
    wholes = frozenset() if phrase[0].low in ("a", "an", "one") else CUES["wholes"]
    return bool(stems(phrase) - old.topic - wholes - _CUES["spans"])


def _replaces_value(word: str, phrase: Tokens, clause: Clause, old: Belief) -> bool:
    """ "Kept in the safe" answers "kept in the drawer", and "dumped it for Osprey" names what follows."""
    if word == "for" and clause.verb.lemma in _CUES["trading"] and clause.object:
        return phrase[0].low not in _PARTICULAR or bool(stems(phrase) & old.topic)
    said = stems(clause.tokens)
    if old.claim.predicate.startswith("uses") and (kind_of(phrase) or (is_name(phrase) and not old.value & said)):
        return True
    refigured = (figures(clause.tokens).keys() & old.figures.keys()) - {"code", "date"}
    if refigured or word in ("to", "from") or phrase[0] in _lead(clause):
        return False
    places = _CUES["scoping"] - {"for"}
    parallel = word in lows(old.tokens) or (word in places and not places.isdisjoint(lows(old.tokens)))
    return parallel and (word != "for" or bool(old.value & said) or not old.claim.predicate.startswith("uses"))


def _is_final(clause: Clause) -> bool:
    """A sale or a wedding is whole wherever and for whatever reason it took place."""
    moved_house = (
        clause.says("move") and clause.subject.animate and not clause.object and not kind_of(clause.after("to"))
    )
    return clause.happened and (clause.verb.lemma in _CUES["final"] or moved_house)
