""" "I sold the Civic", "no more oat milk": which known facts a clause names as over."""

from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.frames.vocabulary import DEVICES
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS, singular
from remnant_core.derive.rules.grammar.phrases import conjuncts, head, is_name
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.derive.rules.revisions.partings import ENDING_CUES, partings
from remnant_core.derive.rules.revisions.waivers import lifted
from remnant_core.facts.model import FactType

_HOME = ("lives_in", "lives_in_country", "address", "comes_from")
_WORK = ("works_at", "also_works_at", "role", "other_role", "studies_at", "team")
_OWNING = ("has", "uses", "pet_", "number of", "rents", "rides", "keeps", "dwelling", "runs", "co-owns")
_LASTING = ("allergic_to", "dislikes", "speaks", "name", "age", "not_", "forbids")
_HAUNTS = (" restaurant", " cafe", " bar", " pub", " shop", " bakery")
_SOMEONE_ELSES = frozenset({"'s", "his", "her", "their", "your", "one", "some", "a", "an"})


def endings(clause: Clause, beliefs: list[Belief]) -> Iterator[Claim]:
    once = clause.words & ENDING_CUES["for once"] or any(
        word.startswith("this ") and word.endswith("day") for word in clause.words
    )
    paused = once and clause.says("cancel", "stop", "skip", "drop", "leave", "close", "be")
    if paused or ENDING_CUES["resumed"].intersection(lows(clause.following)):
        return
    yield from lifted(clause, [belief for belief in beliefs if belief.kind is FactType.INSTRUCTION])
    for manner, phrase in partings(clause):
        candidates = [belief for belief in beliefs if _ends(manner, belief)]
        for item in [phrase] if is_name(phrase) and _named(phrase, candidates) else conjuncts(phrase):
            foreign = _SOMEONE_ELSES.intersection(lows(item)) - (
                {"his", "her"} if not clause.subject.speaks and clause.subject.animate else set()
            )
            if foreign and not ((clause.ceased or manner in ("finding", "resuming")) and item[0].low in ("a", "an")):
                continue
            if _are_one_thing(matches := _named(item, candidates)):
                yield from (belief.claim for belief in matches)


def _are_one_thing(matches: list[Belief]) -> bool:
    if len(matches) in (0, 1) or len(matches) > 3:
        return len(matches) == 1
    return bool(frozenset.intersection(*(b.topic for b in matches))) and all(
        b.value & matches[0].value for b in matches
    )


def _named(phrase: Tokens, beliefs: list[Belief]) -> list[Belief]:
    """The facts that a phrase stands for: by their value, else by their words, else by a shared name."""
    named = stems(phrase) - ENDING_CUES["wrappers"]
    if head(phrase) in ("job", "role"):
        beliefs, named = [belief for belief in beliefs if belief.claim.predicate in _WORK], named - {"job", "role"}
    names = stems([token for token in phrase if token.capital])
    if not named or _is_part(phrase):
        return []
    if numbers := {token.low for token in phrase if token.kind is Kind.NUMBER}:  # Node 22 is not Node 18
        beliefs = [belief for belief in beliefs if not belief.figures or numbers & set(lows(belief.tokens))]
    loose = [
        belief
        for belief in beliefs
        if belief.claim.predicate not in _WORK and not belief.claim.predicate.startswith("uses_")
    ]
    return (
        [belief for belief in beliefs if named <= belief.value]
        or [
            belief
            for belief in beliefs
            if belief.value
            and belief.value <= named
            and phrase[-1].low in lows(belief.tokens)
            and len(named - belief.value) == 1
        ]
        or [belief for belief in loose if named <= belief.topic]
        or [
            belief
            for belief in loose
            if names and names <= belief.value and not named - names - belief.topic - {"gear", "kit", "stuff"}
        ]
    )


def _is_part(phrase: Tokens) -> bool:
    """Finishing a chapter of a book is not finishing the book."""
    words = lows(phrase)
    return "of" in words and not ENDING_CUES["parts"].isdisjoint(map(singular, words[: words.index("of")]))


def _ends(manner: str, belief: Belief) -> bool:
    """Selling a guitar ends having one; it does not end playing or liking it."""
    predicate = belief.claim.predicate
    if manner in ("halting", "failing"):
        device = predicate.removeprefix("uses_") in DEVICES
        return (device or not predicate.startswith("uses")) and _ends(
            "quitting" if manner == "halting" else "dying", belief
        )
    if manner == "relenting":
        return predicate == "dislikes"
    if manner == "mourning":
        return predicate.startswith("pet_")
    if manner == "resuming":
        return predicate.startswith(("not_", "avoids"))
    if manner == "buying":
        return predicate == "goal" and bool(belief.topic & {"save", "buy"})
    if manner == "finding":
        return predicate == "goal" and "look" in belief.topic
    if manner == "healing":
        return predicate in ("has", "is")
    if manner == "dismissing":
        return (
            belief.kind is FactType.RELATIONSHIP
            and predicate.split()[-1] not in WORDS["women"] | WORDS["men"]
            and not predicate.startswith(("pet_", "friend"))
        )
    if belief.kind is FactType.INSTRUCTION and manner != "quitting":
        return False
    if predicate.startswith(_LASTING) or predicate in _HOME:
        return False
    if belief.kind is FactType.PREFERENCE:
        return manner == "tiring" or (manner == "dying" and predicate.endswith(_HAUNTS))
    if (
        belief.kind is FactType.RELATIONSHIP
        and predicate not in ("partner", "roommate")
        and not predicate.startswith(("pet_", "owner of"))
    ):
        return manner == "dying" and belief.claim.predicate in WORDS["sole relations"] - {"mother", "father"}
    if predicate in _WORK:
        return manner in ("leaving", "dying")
    if manner == "parting":
        return not predicate.startswith(("plays", "does", "frequency", "goal", "eats", "drinks"))
    if manner == "finishing":
        if predicate == "does":
            return bool(ENDING_CUES["courses"].intersection(word.removesuffix("'s") for word in lows(belief.tokens)))
        return belief.kind is FactType.GOAL or predicate.startswith(
            ("reads", "writes", "takes", "works_on", "builds", "watches", "has", "learns", "studies")
        )
    return manner != "tiring" or not predicate.startswith(_OWNING)
