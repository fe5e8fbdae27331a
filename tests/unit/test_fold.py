"""Properties of the fold, over random histories of one slot."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from remnant_core.facts.fold import fold
from remnant_core.facts.model import Authority, Cardinality, FactType
from remnant_core.facts.statements import Assertion, Filed, Retraction, Statement
from remnant_core.facts.validity import holds
from remnant_core.scopes import Address, Scope

FILED = Filed(Address(agent_id="a"), Scope.USER, UUID(int=0))
SPAN = 30
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


def assertion(when, value, length=None, cardinality=Cardinality.ONE, **fields):
    until = None if length is None else day(when + length)
    slot = {"filed": FILED, "value_id": UUID(int=value), "object": str(value), "cardinality": cardinality}
    return Assertion(**slot, fact=str(value), valid_from=day(when), valid_until=until, **fields)


def retraction(when, value, **fields):
    return Retraction(filed=FILED, at=day(when), value_id=value and UUID(int=value), **fields)


def written(bodies):
    return [Statement(UUID(int=100 + n), n + 1, day(1000 + n), body) for n, body in enumerate(bodies)]


def facts_of(bodies):
    return [folded.fact for folded in fold(written(bodies)).facts.values()]


def outcome(bodies):
    facts = facts_of(bodies)
    return sorted((f.valid_from, f.object, str(f.valid_until), f.status, f.evidence_count, f.version) for f in facts)


days, values = st.integers(0, SPAN), st.integers(1, 3)
authorities = st.sampled_from([Authority.AGENT, Authority.AGENT, Authority.DERIVED, Authority.OPERATOR])
fact_types = st.sampled_from([FactType.FACTUAL] * 4 + [FactType.CORRECTION])
assertions = st.builds(
    assertion, days, values, st.none() | st.integers(1, 9), authority=authorities, fact_type=fact_types
)
bodies = assertions | assertions | st.builds(retraction, days, st.none() | values, authority=authorities)


def time_of(body):
    return body.valid_from if isinstance(body, Assertion) else body.at


@seeded
@given(st.lists(bodies, max_size=12))
def test_a_single_valued_slot_never_holds_two_values(history):
    facts = facts_of(history)

    assert all(sum(holds(fact, day(number)) for fact in facts) <= 1 for number in range(SPAN + 10))


@seeded
@given(st.lists(bodies, max_size=10, unique_by=time_of).flatmap(lambda h: st.tuples(st.just(h), st.permutations(h))))
def test_the_order_of_writing_does_not_matter(histories):
    assert outcome(histories[0]) == outcome(histories[1])


@seeded
@given(st.lists(bodies, max_size=12))
def test_every_assertion_is_evidence_for_exactly_one_fact(history):
    assert sum(fact.evidence_count for fact in facts_of(history)) == sum(isinstance(b, Assertion) for b in history)


@seeded
@given(st.lists(assertions, max_size=10))
def test_nothing_but_an_operator_ends_an_operators_fact(history):
    pinned = assertion(-1, 9, authority=Authority.OPERATOR)
    others = [replace(body, authority=Authority.AGENT) for body in history]
    slot = fold(written([pinned, *others]))

    assert [f.fact.object for f in slot.facts.values() if holds(f.fact, day(SPAN))] == ["9"]
    assert len(slot.conflicts) == len(slot.facts) - 1


@seeded
@given(st.lists(st.tuples(days, values), max_size=12))
def test_many_valued_facts_stand_side_by_side(stated):
    facts = facts_of([assertion(when, value, cardinality=Cardinality.MANY) for when, value in stated])

    assert sorted(fact.object for fact in facts if holds(fact, day(SPAN))) == sorted({str(v) for _, v in stated})


@seeded
@given(st.lists(bodies, max_size=10), bodies)
def test_a_new_statement_never_loses_an_id(history, news):
    before, after = fold(written(history)), fold(written([*history, news]))

    assert before.facts.keys() <= after.fact_of.keys()
