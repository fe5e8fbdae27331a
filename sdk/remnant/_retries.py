"""When a failed call is sent again. The rule: only where a second copy cannot become a second write."""

from typing import Any

import httpx
import tenacity

from remnant._calls import Call, origin
from remnant.errors import RateLimitError, RemnantError, UnavailableError

# A service that asks for a longer pause gets its way, but the caller decides how to spend it.
LONGEST_PAUSE = 30.0

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_BACK_OFF = tenacity.wait_exponential(multiplier=0.2, max=5) + tenacity.wait_random(0, 0.1)


def policy(call: Call[Any], max_retries: int) -> dict[str, Any]:
    """Arguments for tenacity's `Retrying` and `AsyncRetrying` alike."""
    return {
        "retry": tenacity.retry_if_exception(lambda error: _worth_repeating(call, error)),
        "stop": tenacity.stop_after_attempt(max_retries + 1),
        "wait": _pause,
        "reraise": True,
    }


def no_answer(call: Call[Any], request: httpx.Request, error: httpx.RequestError) -> UnavailableError:
    where = origin(request.url)
    if isinstance(error, _NEVER_SENT):
        reason = str(error) or type(error).__name__
        return UnavailableError(f"Cannot reach Remnant at {where} ({reason}). Is it running? `remnant up` starts it.")
    what = "timed out" if isinstance(error, httpx.TimeoutException) else f"broke off ({type(error).__name__})"
    doubt = "" if call.repeatable else " It may have taken effect, so it was not sent again."
    return UnavailableError(f"The request to Remnant at {where} {what}.{doubt}")


def _worth_repeating(call: Call[Any], error: BaseException) -> bool:
    if not isinstance(error, UnavailableError) or (error.retry_after or 0) > LONGEST_PAUSE:
        return False
    return call.repeatable or isinstance(error, RateLimitError) or isinstance(error.__cause__, _NEVER_SENT)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, RemnantError) else None
    return max(asked or 0.0, _BACK_OFF(state))
