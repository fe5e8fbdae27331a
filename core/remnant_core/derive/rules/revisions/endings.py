""" "I sold the Civic", "no more oat milk": a known value is named, as something that is over."""

from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS
from remnant_core.derive.rules.grammar.phrases import conjuncts, is_name
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.facts.model import FactType
from remnant_core.text.wordlists import load_words

_CUES = load_words(__file__)
_CUE_OPENINGS = frozenset(cue.split()[0] for cue in _CUES["no more"] | _CUES["farewells"])
_HOME = ("lives_in", "lives_in_country", "address", "comes_from")
_WORK = ("works_at", "also_works_at", "role", "other_role", "studies_at", "team")
_OWNING = ("has", "uses", "pet_", "number of", "rents", "rides", "keeps", "dwelling", "runs", "co-owns")
_LASTING = ("allergic_to", "dislikes", "speaks", "name", "age", "not_", "forbids")


def endings(clause: Clause, beliefs: list[Belief]) -> Iterator[Claim]:
    if (clause.words & _CUES["for once"] and clause.says("cancel", "stop", "skip", "drop", "leave", "close")) or _CUES[
        "resumed"
    ].intersection(lows(clause.following)):
        return
    for manner, phrase in _targets(clause):
        for item in conjuncts(phrase):
            if not {"'s", "his", "her", "their", "your", "one", "some", "a", "an"}.isdisjoint(lows(item)) and not (
                clause.ceased and item[0].low in ("a", "an")
            ):
                continue
            matches = _named(item, [belief for belief in beliefs if _ends(manner, belief)])
            if matches and (
                len(matches) == 1
                or (
                    len(matches) <= 3
                    and frozenset.intersection(*(b.topic for b in matches))
                    and all(b.value & matches[0].value for b in matches)
                )
            ):
                yield from (belief.claim for belief in matches)


def _named(phrase: Tokens, beliefs: list[Belief]) -> list[Belief]:
    """The facts that a phrase stands for: by their value, else by their words, else by a shared name."""
    named = stems(phrase) - _CUES["wrappers"]
    names = stems([token for token in phrase if token.capital])
    if not named:
        return []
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


def _targets(clause: Clause) -> Iterator[tuple[str, Tokens]]:
    """Each phrase that the clause treats as over, and in what manner."""
    verb, words = clause.verb, lows(clause.rest)
    phrases = [(preposition, phrase) for preposition, phrase in clause.groups if phrase and not phrase[0].dates]
    first: Tokens = phrases[0][1] if phrases else ()
    first = first[2:] if lows(first)[:2] == ["rid", "of"] else first
    said = {
        verb.lemma,
        *["give away"] * (clause.says("give") and clause.has("to")),
        f"{verb.lemma} {words[0]}" if words else "",
        *(f"{verb.lemma} {word}" for word, phrase in clause.groups if word and not phrase),
    }
    settled = clause.news or (clause.holds and (verb.lemma in ("be", "") or verb.passive))
    if settled and not clause.words & {"early", "late", "accidentally", "yet"}:
        for manner in ("parting", "quitting", "leaving", "tiring", "finishing"):
            # What is dropped or stopped somewhere is an accident or a pause.
            literal = clause.says("drop", "stop", "remove", "delete", "close", "kill") and (
                clause.has("on", "over", "in", "at", "by") or (lows(first)[:1] == ["my"] and clause.says("drop"))
            )
            if (
                said & _CUES[manner]
                and not literal
                and clause.subject.animate
                and not verb.passive
                and not (manner == "leaving" and clause.has("at", "in", "on") and len(phrases) > 1)
            ):
                yield manner, first
        if (
            (said & _CUES["dying"] and not (clause.object and clause.says("finish", "end", "close", "retire")))
            or (clause.says("go") and not words and verb.tense is Tense.PERFECT and clause.subject.sort is Sort.THING)
            or (verb.passive and said & (_CUES["parting"] | _CUES["quitting"]))
        ):
            yield "dying", [token for token in clause.subject_words if token.plain or token.low == "'s"]
        if any(f"{verb.lemma} {' '.join(words[-size:])}" in _CUES["set aside"] for size in (1, 2)):
            yield "quitting", [token for token in clause.object if token.low not in ("lapse", "expire", "go", "aside")]
        if clause.says("lose") and clause.subject.speaks and not clause.has("for", "in", "at", "on") and is_name(first):
            yield "mourning", first
    restricted = [
        preposition for preposition, _ in phrases[1:] if preposition not in ("because of", "due to", "since", "after")
    ]
    if (clause.ceased or (verb.modal == "can" and verb.negated and clause.changed)) and not clause.imperative:
        if clause.subject.sort in (Sort.THING, Sort.NAME) and ("me" in words or not phrases or clause.says("be")):
            yield "tiring" if "me" in words else "dying", clause.subject_words
        activity = [*clause.verb_words[-1:], *clause.rest] if verb.lemma not in _CUES["light verbs"] else first
        yield "ceasing", activity
        if not restricted:
            yield (
                "tiring"
                if verb.modal or verb.lemma in _CUES["feeling"]
                else "leaving"
                if clause.says("work")
                else "ceasing",
                first,
            )
        if clause.says("be") and clause.object and not clause.has("in", "at", "on"):
            yield "leaving", clause.object
        if clause.says("follow", "watch", "listen"):
            yield "tiring", first
        if clause.says("mind"):
            yield "relenting", first
    if clause.says("decide") and clause.news:
        yield "quitting", clause.after("against")
    if verb.negated and clause.words & {"after all", "anymore"} and (verb.tense is Tense.FUTURE or verb.progressive):
        yield "finishing", first
    if _lifts_a_rule(clause):
        yield (
            "lifting",
            [token for token in (*clause.subject_words, *clause.rest) if token.low not in _CUES["permission"]],
        )
    if (
        clause.words & {"again", "now"}
        and not verb.negated
        and (clause.holds or verb.modal == "can")
        and clause.subject.speaks
    ):
        yield "resuming", [*clause.verb_words[-1:], *first]
    if clause.imperative and not verb.negated and clause.says("scrap", "ditch", "drop", "forget"):
        yield "quitting", first
    if verb.negated or verb.modal or not (clause.news or clause.holds or clause.imperative):
        return
    if clause.news and (clause.says(*_CUES["switching"]) or "over" in words):
        yield "quitting", clause.after("from")
    yield (
        "quitting",
        clause.after("instead of", "rather than")
        if clause.changed or (clause.news and clause.says("adopt", "choose", "pick", *_CUES["switching"]))
        else (),
    )
    tokens = lows(clause.tokens)
    for at in (at for at, low in enumerate(tokens) if low in _CUE_OPENINGS):
        for size in (1, 2, 3):
            if (cue := " ".join(tokens[at : at + size])) in _CUES["no more"] | _CUES["farewells"] and not (
                cue == "replace" and tokens[at - 1] != "to"
            ):
                rest = clause.tokens[at + size :]
                end = next(
                    (n for n, token in enumerate(rest) if not token.plain and token.low not in ("the", "my", "our")),
                    len(rest),
                )
                yield "leaving" if cue in _CUES["farewells"] else "quitting", rest[:end]


def _lifts_a_rule(clause: Clause) -> bool:
    allowed = (
        clause.words & {"fine", "ok", "okay", "allowed"}
        and not clause.verb.negated
        and (clause.changed or "again" in clause.words)
    )
    waived = (
        clause.verb.negated
        and clause.says("need", "have", "bother")
        and (clause.changed or "no longer" in clause.words)
    )
    dropped = (
        clause.imperative
        and not clause.verb.negated
        and clause.says("forget", "ignore", "drop", "skip", "scrap", "stop")
    )
    return bool(
        allowed
        or waived
        or dropped
        or lows(clause.tokens)[:2] == ["no", "need"]
        or (clause.verb.modal == "can" and clause.says("stop", "drop", "skip"))
    )


def _ends(manner: str, belief: Belief) -> bool:
    """Selling a guitar ends having one; it does not end playing or liking it."""
    predicate = belief.claim.predicate
    if manner == "relenting":
        return predicate == "dislikes"
    if manner == "mourning":
        return predicate.startswith("pet_")
    if manner == "resuming":
        return predicate.startswith("not_")
    if belief.kind is FactType.INSTRUCTION and manner != "quitting":
        return manner == "lifting"
    if predicate.startswith(_LASTING) or predicate in _HOME or manner == "lifting":
        return False
    if belief.kind is FactType.PREFERENCE:
        return manner == "tiring"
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
        return belief.kind is FactType.GOAL or predicate.startswith(
            ("reads", "writes", "takes", "works_on", "builds", "watches", "has", "learns")
        )
    return manner != "tiring" or not predicate.startswith(_OWNING)
