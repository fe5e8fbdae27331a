"""Memories for the dashboard to show, and where its pages show them."""

from tests.support.calls import AGENT, state, write

ANA = {"user_id": "ana"}
LISBON, GHENT = "The user lives in Lisbon.", "The user lives in Ghent."
HELD, ROWS, ENTRIES = ".row.held a", ".row a", ".day li a"


def tell_of_a_move(api):
    write(api, "Hello 🌍. I live in Lisbon. It is sunny.", occurred_at="2023-01-10", session_id="first", **ANA)
    write(api, "I moved to Ghent.", occurred_at="2024-08-01T00:30:00+02:00", session_id="second", **ANA)
    api.consolidate(AGENT, **ANA)


def tie(api, predicate, *values, **fields):
    slot = {"subject": "Ana", "predicate": predicate, "cardinality": "one", "valid_from": "2024-01-01", **ANA, **fields}
    return [state(api, f"Ana {predicate} {value}.", object=value, **slot) for value in values]
