"""Domain errors. The API maps each to a status in one place, and the command line prints each as one line.

A message says what is wrong and how to mend it. It holds no memory content, so it is safe to log.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class RemnantError(Exception):
    code = "error"


class Invalid(RemnantError):
    code = "invalid_request"


class TooLarge(RemnantError):
    code = "too_large"


class Unauthenticated(RemnantError):
    code = "unauthenticated"


class Forbidden(RemnantError):
    code = "forbidden"


class NotFound(RemnantError):
    code = "not_found"


class Conflicting(RemnantError):
    code = "conflict"


class KeyReused(Conflicting):
    code = "idempotency_conflict"


class LeaseLost(Conflicting):
    code = "stale_lease"


class Erased(RemnantError):
    code = "erased"


class Throttled(RemnantError):
    """Nothing was done, and the same request will do after `retry_after` seconds."""

    reason: str

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(Throttled):
    code, reason = "rate_limited", "rate"


class BacklogFull(Throttled):
    code, reason = "backlog_full", "backlog"


class Unavailable(RemnantError):
    """A store or a model cannot be reached. The work is not at fault, so it waits and is never set aside."""

    code = "unavailable"


class Contended(Unavailable):
    """Postgres ended the transaction to break a deadlock. Nothing was written, and another try will do."""


class Misconfigured(RemnantError):
    code = "misconfigured"


class BatchRefused(RemnantError):
    """Some items of an all-or-none batch are at fault."""

    def __init__(self, failures: Mapping[int, RemnantError]) -> None:
        self.failures = dict(sorted(failures.items()))
        index, self.first = next(iter(self.failures.items()))
        self.code = self.first.code
        super().__init__(f"Nothing was written. Item {index}: {self.first}")


def each(items: Iterable[Item], check: Callable[[Item], Result]) -> list[Result]:
    """Apply `check` to every item of a batch, and refuse the batch with all of its faults at once."""
    results, failures = [], {}
    for index, item in enumerate(items):
        try:
            results.append(check(item))
        except RemnantError as error:
            failures[index] = error
    if failures:
        raise BatchRefused(failures)
    return results
