""" "We use Postwing for newsletters now": another name or choice for the same purpose. Measures give 0 for not."""

from remnant_core.derive.rules.beliefs import Belief, names_in, stems
from remnant_core.derive.rules.frames.vocabulary import CONTRASTS, KNOWN, is_medicine, is_place, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import singular
from remnant_core.derive.rules.grammar.phrases import is_name
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import lows
from remnant_core.derive.rules.revisions.said import CUES, NO_TOPIC, Said, turned
from remnant_core.facts.model import FactType

_STORES = {"uses_database", "uses_cache", "uses_object_store", "uses_warehouse", "uses_queue"}


def new_name(said: Said, belief: Belief) -> int:
    """The same thing is said, with "now" or "instead", of another name or object."""
    clause = said.clause
    lasting = belief.kind in (FactType.GOAL, FactType.CONSTRAINT, FactType.RELATIONSHIP)
    lasting |= belief.kind is FactType.PREFERENCE and not clause.says("prefer")
    lasting |= belief.kind is FactType.INSTRUCTION and not clause.imperative
    lasting &= not (belief.claim.predicate.startswith("owner of") and turned(clause))
    if lasting or not _is_marked(clause) or belief.claim.predicate == "has" or belief.figures.keys() - {"code"}:
        return 0
    names, fresh = belief.names, names_in(clause.rest) - belief.topic
    old = names or belief.value
    if not old or old & said.topic or (names and not fresh and not clause.careless):
        return 0
    frame = belief.topic - old - NO_TOPIC - {"team", "decide", "owner"}
    if not 0 < len((said.topic | fresh) - frame - {clause.verb.lemma}) <= 3:
        return 0
    kinds = kind_of(belief.tokens[-2:-1]), kind_of(clause.rest[-1:])
    if all(kinds) and kinds[0] != kinds[1]:
        return 0  # the app can run on Django and on Heroku
    if (purpose := frame - CUES["doing"] - {clause.verb.lemma}) and purpose <= said.topic:
        return len(purpose)
    if frame and names and frame <= stems(clause.subject_words):  # "we deploy with X", "deploys go through Y"
        return 1
    exclusive = (
        clause.verb.lemma in CUES["exclusive"]
        or "instead" in clause.words
        or bool(names and _same_preposition(clause, belief))
    )
    return int(exclusive and frame == {clause.verb.lemma})


def new_tool(said: Said, belief: Belief) -> int:
    """Another tool for the purpose that a known one served."""
    clause = said.clause
    if not belief.claim.predicate.startswith("uses") or not _is_marked(clause) or belief.value & said.topic:
        return 0
    tools = (words for _, words in reversed(clause.groups) if kind_of(words) or is_name(words))
    if not (tool := next(tools, clause.object if clause.says("use") and clause.after("for") else ())) or is_place(tool):
        return 0
    slot = f"uses_{kind_of(tool)}".replace(" ", "_")
    rivals = (
        slot == belief.claim.predicate
        or not kind_of(tool)
        or clause.verb.passive
        or belief.claim.predicate == "uses"
        or {slot, belief.claim.predicate} <= _STORES
        or clause.says("rewrite", "rebuild")
    )
    purpose = belief.worded - belief.names - belief.value - NO_TOPIC - CUES["doing"] - {"team", "decide"}
    subject = clause.subject_words if not clause.subject.speaks else ()
    served = stems([*subject, *(token for token in clause.rest if token not in tool)]) - NO_TOPIC
    unknown_kind = not kind_of(tool) and not purpose - KNOWN["wholes"] and not turned(clause)
    if (
        rivals
        and purpose
        and served
        and (purpose == served or served < purpose or (purpose < served and slot == belief.claim.predicate))
        and not unknown_kind
    ):
        return 3
    return 2 * (slot == belief.claim.predicate and not served - KNOWN["wholes"] and not purpose)


def new_holder(said: Said, belief: Belief) -> int:
    """ "We moved to Kite as our mail provider", "I converted the docs to Kite": a role and its new holder."""
    clause = said.clause
    holder = clause.after("to")
    if not turned(clause) or not clause.subject.speaks or not belief.names & belief.value or belief.value & said.topic:
        return 0
    role = stems(clause.after("as") or clause.object) - NO_TOPIC
    fits = is_name(holder) and (bool(clause.after("as")) or kind_of(holder) == kind_of(belief.tokens[-2:-1]))
    return 2 * bool(fits and role and role <= belief.topic - belief.value and not is_place(holder))


def new_possession(said: Said, belief: Belief) -> int:
    """ "My new laptop is a Kite 13", whatever a Kite is."""
    clause, thing = said.clause, said.clause.subject
    own = thing.sort is Sort.THING and thing.owned and belief.claim.predicate == f"uses_{'_'.join(thing.noun)}"
    return 2 * bool(own and clause.says("be") and names_in(clause.object) and not stems(clause.object) & belief.value)


def new_choice(said: Said, belief: Belief) -> int:
    """Another of the same kind: almond milk for oat milk, light mode for dark, one medicine for another."""
    clause = said.clause
    chosen = clause.after("to") if turned(clause) and lows(clause.object) in ([], ["me"]) else ()
    if not chosen and not (clause.changed and not clause.verb.shifted and (clause.holds or clause.imperative)):
        return 0
    personal = belief.kind is FactType.PREFERENCE or belief.claim.predicate in ("drinks", "eats", "takes", "wears")
    if personal and clause.subject.sort is Sort.THING and chosen and not stems(clause.subject_words) & belief.topic:
        return 0  # what a thing does by itself is no one's choice
    if is_medicine(chosen) and is_medicine(belief.tokens):
        return 2 * (not stems(chosen) & belief.topic)
    if belief.claim.predicate.startswith("uses_"):
        tool = (
            clause.object
            if clause.says("be", "") and not clause.subject.label
            else clause.after("by", "through", "via")
        )
        return 2 * (
            f"uses_{kind_of(tool)}".replace(" ", "_") == belief.claim.predicate and not stems(tool) & belief.value
        )
    topic = belief.topic - NO_TOPIC
    one_of_many = bool(chosen) and chosen[0].low in ("the", "my", "another")  # "switched to the other branch"
    if (
        len(chosen) > 1
        and not one_of_many
        and singular(chosen[-1].low) in topic
        and (not stems(chosen) <= topic or chosen[0].low in ("regular", "whole"))
        and len(topic) <= 4
    ):
        return 2
    for word in set(lows(belief.tokens)) & CONTRASTS.keys() - clause.words:
        rivals = {form for rival in CONTRASTS[word] for form in (rival, f"{rival}s")}
        if rivals & clause.words and (topic - {singular(word), "like", "prefer"}) & said.topic:
            return 2
    return 0


def new_detail(said: Said, belief: Belief) -> int:
    """One's own thing, now kept, taken or done another way: "I keep my passport in the safe now"."""
    clause = said.clause
    moved = turned(clause) and bool(clause.after("to", "into"))
    if (
        not (moved or (clause.changed and clause.holds and not clause.verb.shifted))
        or said.figures.keys() - {"code"}
        or belief.figures.keys() & {"date", "clock", "money"}
    ):
        return 0
    thing = clause.object if clause.subject.animate else clause.subject_words
    if (
        not thing
        or thing[0].low not in ("my", "our", "the")
        or belief.kind not in (FactType.FACTUAL, FactType.PREFERENCE, FactType.PROJECT_STATE)
    ):
        return 0
    known = lows(belief.tokens)
    anchor = [token for token in thing[1:] if token.low in known]
    if not anchor or anchor[0] is not thing[1] or (moved and len(anchor) < len(thing) - 1):
        return 0
    verbs = {token.lemma for token in belief.tokens if token.form}
    alike = clause.verb.lemma in verbs or any(
        clause.verb.lemma in CUES[name] and verbs & CUES[name] for name in ("consuming", "keeping")
    )
    detail = belief.tokens[known.index(anchor[-1].low) + 1 :]
    was = stems(detail) - NO_TOPIC - CUES["keeping"] - {clause.verb.lemma}
    now = (stems(clause.rest) - stems(anchor)) - NO_TOPIC | (clause.words & {"without"})
    placed = [any(t.low in CUES["placing"] for t in words) for words in (detail, clause.rest)]
    if (clause.says("be", "use", "have") and not all(placed)) or (
        clause.verb.lemma in CUES["consuming"] and placed[0] != placed[1]
    ):
        return 0
    return 2 * bool(alike and was and now and not was <= now and not now <= was and (placed[0] or not moved))


def _is_marked(clause: Clause) -> bool:
    return (clause.changed and not clause.verb.shifted) or "instead" in clause.words or turned(clause)


def _same_preposition(clause: Clause, belief: Belief) -> bool:
    """ "Swims at" and "swim at", as opposed to a verb that can have any number of objects."""
    return clause.particle in ("at", "for") and belief.claim.predicate.endswith(f"_{clause.particle}")
