"""A cross-encoder, which reads a query and a text together. It is slow, so it runs only when a request asks for it."""

import asyncio
from collections.abc import Sequence

from remnant_core.errors import Misconfigured
from remnant_core.models.encoder import Encoder
from remnant_core.models.files import model_folder
from remnant_core.settings import Settings


class Reranker:
    def __init__(self, model: str, settings: Settings) -> None:
        self._encoder = Encoder(model_folder(model, settings.model_dir), settings.embedding_threads)
        if self._encoder.axes != 2:
            raise Misconfigured(f"REMNANT_RERANKER_MODEL must give logits, and '{model}' does not.")

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """One logit a text."""
        return await asyncio.to_thread(self._score, query, texts)

    def _score(self, query: str, texts: Sequence[str]) -> list[float]:
        logits = dict(self._encoder.run([self._encoder.tokenize((query, text)) for text in texts]))
        return [float(logits[index].flat[-1]) for index in range(len(texts))]
