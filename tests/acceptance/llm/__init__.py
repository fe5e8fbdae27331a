"""The tests that test_llm.py runs."""

import pytest

pytest.register_assert_rewrite(*(f"{__name__}.{name}" for name in ("faults", "reading", "steps", "summaries")))
