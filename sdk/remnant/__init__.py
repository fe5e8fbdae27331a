"""Clients for Remnant, a memory service for AI agents. Requests and answers are typed in `remnant.types`."""

from remnant._client import AsyncRemnant, Remnant
from remnant.errors import (
    AuthenticationError,
    ConflictError,
    ErasedError,
    InvalidRequestError,
    NotFoundError,
    NotSettledError,
    PermissionDeniedError,
    RateLimitError,
    RemnantError,
    UnavailableError,
)

__all__ = [
    "AsyncRemnant",
    "AuthenticationError",
    "ConflictError",
    "ErasedError",
    "InvalidRequestError",
    "NotFoundError",
    "NotSettledError",
    "PermissionDeniedError",
    "RateLimitError",
    "Remnant",
    "RemnantError",
    "UnavailableError",
]
