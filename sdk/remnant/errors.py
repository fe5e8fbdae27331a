"""What the clients raise. Catch `RemnantError` for all of them."""

from collections.abc import Sequence

from msgspec import Struct

__all__ = [
    "AuthenticationError",
    "ConflictError",
    "ErasedError",
    "InvalidRequestError",
    "ItemError",
    "NotFoundError",
    "NotSettledError",
    "PermissionDeniedError",
    "RateLimitError",
    "RemnantError",
    "UnavailableError",
]


class ItemError(Struct, frozen=True):
    """What is wrong with one item of a refused batch."""

    index: int
    error: str


class RemnantError(Exception):
    """`status`, `code` and `request_id` are the service's, and None where it gave no answer."""

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        code: str | None = None,
        request_id: str | None = None,
        errors: Sequence[ItemError] = (),
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.request_id = request_id
        self.errors = list(errors)
        self.retry_after = retry_after


class InvalidRequestError(RemnantError):
    """400 or 413: the request is malformed, or over a limit."""


class AuthenticationError(RemnantError):
    """401: the key is missing, unknown or revoked."""


class PermissionDeniedError(RemnantError):
    """403: the key's role or binding does not allow this."""


class NotFoundError(RemnantError):
    """404: nothing that this key can see has that id."""


class ConflictError(RemnantError):
    """409: for one, an idempotency key that came with another body before."""


class ErasedError(RemnantError):
    """410: the write repeats, or rests on, something that has been erased."""


class UnavailableError(RemnantError):
    """No answer, or a 5xx: the request is not at fault, and may work later."""


class RateLimitError(UnavailableError):
    """429: nothing was done. `retry_after` holds the seconds that the service asked for."""


class NotSettledError(RemnantError):
    """Background work was still pending when the wait ran out."""
