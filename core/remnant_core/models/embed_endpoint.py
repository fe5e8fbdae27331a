"""Embeddings from any server that speaks OpenAI's protocol."""

import asyncio
from collections.abc import Sequence

import numpy as np
import openai

from remnant_core.errors import Invalid, Misconfigured, Unavailable
from remnant_core.models.embedder import Embedding, Floats, QueryEmbedding, unit
from remnant_core.models.openai_client import open_client
from remnant_core.settings import Settings

_BATCH = 32  # the smallest limit among common servers
_TEXT_SECONDS = 60
_QUERY_SECONDS = 3


class EndpointEmbedder:
    def __init__(self, settings: Settings) -> None:
        self.name = settings.embedding_model
        self._settings = settings
        self._send_dimensions = True
        # The client itself retries 429 and 5xx, and waits as long as Retry-After says.
        self._patient = open_client(settings.embedding_url, settings.embedding_api_key, _TEXT_SECONDS, 3)
        self._hurried = open_client(settings.embedding_url, settings.embedding_api_key, _QUERY_SECONDS, 1)

    async def dimensions(self) -> int:
        return len((await self._vectors(self._patient, ["size"]))[0])

    async def embed(self, texts: Sequence[str]) -> list[Embedding]:
        prefixed = [self._settings.embedding_text_prefix + text for text in texts]
        return [
            Embedding(vector)
            for start in range(0, len(texts), _BATCH)
            for vector in await self._vectors(self._patient, prefixed[start : start + _BATCH])
        ]

    async def embed_query(self, text: str) -> QueryEmbedding:
        prefixed = self._settings.embedding_query_prefix + text
        try:
            # However long Retry-After is, a caller is waiting.
            async with asyncio.timeout(_QUERY_SECONDS):
                return QueryEmbedding((await self._vectors(self._hurried, [prefixed]))[0])
        except TimeoutError as error:
            raise Unavailable("The embedding endpoint is too slow or too busy to answer.") from error

    async def close(self) -> None:
        await self._patient.close()
        await self._hurried.close()

    async def _vectors(self, client: openai.AsyncOpenAI, texts: list[str]) -> Floats:
        size = self._settings.embedding_dimensions
        try:
            rows = await _request(client, self.name, texts, size if self._send_dimensions else None)
        except Invalid:
            if size is None:
                raise
            rows = await _request(client, self.name, texts, None)
            self._send_dimensions = False
        if size is not None and rows.shape[1] < size:
            raise Misconfigured(f"REMNANT_EMBEDDING_DIMENSIONS is {size}, but the model gives {rows.shape[1]}.")
        # Cutting and rescaling is what a server that takes `dimensions` does.
        return unit(rows[:, :size])


async def _request(client: openai.AsyncOpenAI, model: str, texts: list[str], size: int | None) -> Floats:
    """A server's own message may quote the input, so only its status is passed on."""
    try:
        reply = await client.embeddings.create(
            model=model, input=texts, dimensions=size or openai.omit, encoding_format="float"
        )
        rows = np.array([item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)], np.float32)
    except openai.APIStatusError as error:
        if error.status_code in (400, 413, 422):
            raise Invalid(f"The embedding endpoint refused the input with status {error.status_code}.") from error
        raise Unavailable(
            f"The embedding endpoint answered with status {error.status_code}. "
            "If that lasts, check REMNANT_EMBEDDING_URL, _MODEL and _API_KEY."
        ) from error
    except openai.APIError as error:
        raise Unavailable("The embedding endpoint cannot be reached. Check REMNANT_EMBEDDING_URL.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise Unavailable("The embedding endpoint's reply is not a list of embeddings.") from error
    if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
        raise Unavailable("The embedding endpoint did not give one vector for each text.")
    return rows
