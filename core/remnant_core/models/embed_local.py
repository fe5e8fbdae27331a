"""Embeddings from an ONNX model in this process. One pass gives a text's vector and one vector a token."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext

import numpy as np

from remnant_core.errors import Misconfigured
from remnant_core.models.embedder import Embedding, QueryEmbedding, unit
from remnant_core.models.encoder import Encoder
from remnant_core.models.files import WEIGHTS, model_folder, query_weights
from remnant_core.settings import Settings

# Texts for one turn on a thread.
_SLICE = 8
# A backfill is spread over two threads. There is one more, so that a live write need not wait for them.
_BULK_TEXTS, _BULK_THREADS = 32, 2


class LocalEmbedder:
    def __init__(self, settings: Settings, *, for_queries: bool) -> None:
        self.name = settings.embedding_model
        self._query_prefix = settings.embedding_query_prefix
        self._text_prefix = settings.embedding_text_prefix
        weights = query_weights(self.name) if for_queries else WEIGHTS
        self._encoder = Encoder(model_folder(self.name, settings.model_dir), settings.embedding_threads, weights)
        if self._encoder.axes != 3:
            raise Misconfigured(
                f"REMNANT_EMBEDDING_MODEL must give a vector for each token, and '{self.name}' does not."
            )
        self._threads = ThreadPoolExecutor(_BULK_THREADS + 1, "embed")
        self._bulk = asyncio.Semaphore(_BULK_THREADS)

    async def dimensions(self) -> int:
        return self._encoder.width or len((await self.embed_query("size")).vector)

    async def embed(self, texts: Sequence[str]) -> list[Embedding]:
        loop = asyncio.get_running_loop()
        # Longest first, so that the threads finish together.
        distinct = sorted(dict.fromkeys(texts), key=len, reverse=True)
        found: dict[str, Embedding] = {}
        slices = (distinct[start : start + _SLICE] for start in range(0, len(distinct), _SLICE))

        async def work(turn: AbstractAsyncContextManager[None]) -> None:
            for some in slices:
                async with turn:
                    found.update(await loop.run_in_executor(self._threads, self._embed, some))

        if len(distinct) < _BULK_TEXTS:
            await work(nullcontext())
        else:
            await asyncio.gather(*(work(self._bulk) for _ in range(_BULK_THREADS)))
        return [found[text] for text in texts]

    async def embed_query(self, text: str) -> QueryEmbedding:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._embed_query, text)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _embed(self, texts: Sequence[str]) -> dict[str, Embedding]:
        encodings = [self._encoder.tokenize(self._text_prefix + text) for text in texts]
        found = {}
        for index, padded in self._encoder.run(encodings):
            tokens = padded[: len(encodings[index])]
            found[texts[index]] = Embedding(unit(tokens.mean(axis=0)), np.packbits(tokens[1:-1] > 0, axis=1).tobytes())
        return found

    def _embed_query(self, text: str) -> QueryEmbedding:
        encoding = self._encoder.tokenize(self._query_prefix + text)
        ((_, tokens),) = self._encoder.run([encoding])
        words = _words(self._encoder.tokenizer.decode_tokens(encoding)[1:-1])
        return QueryEmbedding(unit(tokens.mean(axis=0)), unit(tokens[1:-1]), words)


def _words(pieces: Sequence[str]) -> tuple[str, ...]:
    """Each piece's whole word. WordPiece marks the pieces that go on a word, SentencePiece those that begin one."""
    marks_beginnings = any(piece.startswith(("▁", "Ġ")) for piece in pieces)
    groups: list[list[str]] = []
    for piece in pieces:
        goes_on = piece[:1].isalnum() and piece[0] != "Ġ" if marks_beginnings else piece.startswith("##")
        if not (goes_on and groups):
            groups.append([])
        groups[-1].append("" if piece in ("[UNK]", "<unk>") else piece.removeprefix("##").lstrip("▁Ġ"))
    return tuple("".join(group) for group in groups for _ in group)
