"""A clause can share its words with a known fact and still be about something else."""

from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import attachments, is_clock
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.derive.rules.revisions.said import CUES, NO_TOPIC
from remnant_core.facts.model import FactType

_BOUNDS = frozenset({"threshold", "limit", "target", "goal", "cap", "minimum", "maximum"})
_PASTIMES = {"reading": "reads", "watching": "watches", "playing": "plays", "writing": "writes"}
_COUNTING = CUES["changes"] | CUES["counting"] | {"", "own", "adopt", "keep", "employ", "manage", "lead"}


def of_another_thing(clause: Clause, old: Belief) -> bool:
    """ "Audit logs" are not the logs, and whoever sold "a bike" may not have sold their own."""
    said = stems(clause.tokens)
    if _is_a_thing(clause, old) and not old.value & stems(clause.subject_words):
        modifiers = [token for token in attachments(clause.subject_words)[0][1] if token.plain][:-1]
        if stems(modifiers) - old.topic - NO_TOPIC - CUES["measures"] - CUES["wholes"]:
            return True
        if old.topic & _BOUNDS and not said & _BOUNDS and clause.says("drop", "fall", "rise", "climb", "hit", "reach"):
            return not clause.verb.passive  # a level has moved, and not the bound on it
    if old.claim.predicate.startswith("number of") and clause.holds and clause.verb.lemma not in _COUNTING | old.topic:
        return True  # six dogs walked are not six dogs owned
    if clause.says("charge", "pay", "owe") and clause.object[1:] and stems(clause.object[:1]) - old.topic:
        return clause.object[1].kind is Kind.NUMBER  # "I charge charities $50"
    sampled = lows(clause.object)[:1] in (["a"], ["an"], ["one"], ["some"]) and old.claim.predicate.startswith("uses")
    if sampled and clause.says("move", "migrate", "port", "convert", "rewrite"):
        return True  # one page moved is not the wiki moved
    indefinite = lows(clause.object)[:1] in (["a"], ["an"]) and old.value <= stems(clause.object)
    return indefinite and clause.happened and clause.says("sell", "donate", "return", "give", "lose", "cancel")


def _is_a_thing(clause: Clause, old: Belief) -> bool:
    """A noun that opens a sentence looks like a name."""
    if clause.subject.sort is Sort.NAME:
        return bool(stems(clause.subject_words[-1:]) & old.topic)
    return not clause.subject.animate


def in_another_sense(clause: Clause, old: Belief) -> bool:
    """One leaves an office every evening, a phone that dies is charged again, and progress is no new goal."""
    progress = "so far" in clause.words or (clause.subject.speaks and clause.says("be") and clause.has("up", "at"))
    if "accident" in lows(clause.after("by")) or (old.kind is FactType.GOAL and old.figures and progress):
        return True
    if clause.says("finish") and clause.object and old.claim.predicate in _PASTIMES.values():
        return _PASTIMES.get(clause.object[0].low, old.claim.predicate) != old.claim.predicate  # the film of the book
    phrases = [(word, phrase) for word, phrase in clause.groups if phrase]
    if clause.says("leave") and clause.happened and clause.subject.speaks:
        hourly = any(word in ("at", "around", "by", "before") and _is_hour(phrase) for word, phrase in phrases)
        return hourly or clause.has("behind") or lows(clause.after("with"))[:1] in (["a"], ["an"], ["the"], ["my"])
    if clause.says("start") and clause.happened and clause.particle in ("out", "off"):
        return True  # how it began, and not how it is
    if clause.says("die") and old.claim.predicate.startswith(("uses", "has")):
        return any(word in ("during", "on", "at", "in") and stems(phrase) for word, phrase in phrases)
    if clause.says("move") and clause.particle == "out":
        return lows(clause.rest)[-2:] == ["the", "way"]
    return False


def _is_hour(phrase: Tokens) -> bool:
    return is_clock(phrase[0]) or (phrase[0].kind is Kind.NUMBER and (len(phrase) == 1 or phrase[1].low == "o'clock"))
