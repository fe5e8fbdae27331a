"""Ask any server that speaks OpenAI's chat protocol for a JSON answer."""

import asyncio
import json
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import msgspec
import openai

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.models.llm_dialect import Dialect, Prompt
from remnant_core.models.llm_reply import TooLong, Unreadable, find_answer
from remnant_core.models.llm_usage import Usage
from remnant_core.models.openai_client import open_client
from remnant_core.settings import Settings

_REFUSALS = (400, 415, 422)
_ABOUT_FORMAT = re.compile(r"response_format|json_schema|json_object|grammar")
_OVER_CONTEXT = re.compile(r"context[ _](?:length|size|window)|too (?:long|many tokens)|maximum context")
_LONGEST_WAIT_SECONDS = 5  # a longer one is the runner's, which holds no lease meanwhile
_LONGEST_PAUSE_SECONDS = 600


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(part.get("text", "")) for part in self.content if part.get("type") == "text")
        return self.content or ""


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Tokens | None = None


class _Learnt(msgspec.Struct):
    """What a server has told this process, whichever stage was asking."""

    dialect: Dialect = Dialect()
    resume_at: float = 0


@cache
def _learnt(url: str | None, model: str) -> _Learnt:
    return _Learnt()


class Llm:
    def __init__(self, settings: Settings) -> None:
        if settings.llm_model is None:
            raise Misconfigured("Set REMNANT_LLM_MODEL to use an LLM.")
        self.model = settings.llm_model
        self._settings = settings
        self._learnt = _learnt(settings.llm_url, self.model)
        self._client = open_client(settings.llm_url, settings.llm_api_key, settings.llm_timeout_seconds, retries=0)

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, prompt: Prompt, usage: Usage) -> dict[str, Any]:
        """Adds to `usage` even when it raises, since a useless reply is paid for too."""
        body = await self._negotiate(prompt)
        try:
            # Not msgspec's decoder, which refuses half a surrogate pair.
            completion = msgspec.convert(json.loads(body), _Completion, strict=False)
            choice = completion.choices[0]
        except (ValueError, IndexError, msgspec.ValidationError) as error:
            # A gateway's error page, or its report of a failure upstream.
            raise Unavailable(
                "The LLM's server did not answer with a chat completion. Check REMNANT_LLM_URL."
            ) from error
        tokens = completion.usage or _Tokens()
        usage.calls += 1
        usage.prompt_tokens += tokens.prompt_tokens or 0
        usage.completion_tokens += tokens.completion_tokens or 0
        if choice.finish_reason == "length":
            raise TooLong("The LLM's reply was cut off. If that lasts, raise REMNANT_LLM_REPLY_TOKENS.")
        return find_answer(choice.message.text(), prompt.key)

    async def _negotiate(self, prompt: Prompt) -> str:
        """A server's own message may quote the prompt, so only its status is passed on."""
        dialect = self._learnt.dialect
        while True:
            try:
                body = await self._send(dialect.request(prompt, self._settings.llm_reply_tokens))
            except openai.APIStatusError as error:
                await self._heed(error.response.headers.get("retry-after", ""))
                dialect = self._next_dialect(dialect, error)
            except (openai.APITimeoutError, TimeoutError) as error:
                raise Unavailable("The LLM did not answer within REMNANT_LLM_TIMEOUT_SECONDS.") from error
            except openai.APIError as error:
                raise Unavailable("The LLM cannot be reached. If that lasts, check REMNANT_LLM_URL.") from error
            else:
                # Only now, so that a refusal of one prompt's content costs later prompts nothing.
                self._learnt.dialect = dialect
                return body

    async def _send(self, request: dict[str, Any]) -> str:
        wait = self._learnt.resume_at - time.monotonic()
        if wait > _LONGEST_WAIT_SECONDS:
            raise Unavailable("The LLM's server asked for a pause, which is not over yet.")
        await asyncio.sleep(max(wait, 0))
        # The client's time-out is for each read, which a server that drips white space would never reach.
        async with asyncio.timeout(self._settings.llm_timeout_seconds):
            response = await self._client.chat.completions.with_raw_response.create(model=self.model, **request)
        return str(response.text)

    async def _heed(self, retry_after: str) -> None:
        if (pause := _pause_seconds(retry_after)) > 0:
            self._learnt.resume_at = time.monotonic() + min(pause, _LONGEST_PAUSE_SECONDS)
            # The job is kept through a short pause, or a worker that has not heard of it would try at once.
            await asyncio.sleep(pause if pause <= _LONGEST_WAIT_SECONDS else 0)

    def _next_dialect(self, dialect: Dialect, error: openai.APIStatusError) -> Dialect:
        status, complaint = error.status_code, error.response.text.lower()
        if status == 413 or (status in (*_REFUSALS, 500) and _OVER_CONTEXT.search(complaint)):
            raise TooLong(
                "The prompt is too long for the LLM. If that lasts, lower REMNANT_LLM_PROMPT_CHARS."
            ) from error
        refused = status in _REFUSALS or (status in (500, 501) and _ABOUT_FORMAT.search(complaint))
        if refused and (simpler := dialect.after(complaint)):
            return simpler
        if status in _REFUSALS:
            raise Unreadable(f"The LLM's server refused the prompt with status {status}.") from error
        # A wrong key or model is no fault of the episodes either: they wait until it is mended.
        hint = " Check REMNANT_LLM_URL, _MODEL and _API_KEY." if status in (401, 403, 404) else ""
        raise Unavailable(f"The LLM's server answered with status {status}.{hint}") from error


def _pause_seconds(retry_after: str) -> float:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return 0
