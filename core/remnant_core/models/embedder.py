"""The embedding port: a local ONNX model, or an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from remnant_core.models.files import model_folder
from remnant_core.settings import Settings

Floats = NDArray[np.float32]


class Embedding(Struct, frozen=True):
    vector: Floats  # of unit length
    token_bits: bytes = b""  # the signs of each token's vector, packed; an endpoint gives none


class QueryEmbedding(Struct, frozen=True):
    vector: Floats
    tokens: Floats | None = None  # one row of unit length a token
    words: tuple[str, ...] = ()  # for each row, the word that it is part of


class Embedder(Protocol):
    """Each method raises `Unavailable` when an endpoint cannot be reached."""

    @property
    def name(self) -> str: ...

    async def dimensions(self) -> int: ...

    async def embed(self, texts: Sequence[str]) -> list[Embedding]: ...

    async def embed_query(self, text: str) -> QueryEmbedding: ...

    async def close(self) -> None: ...


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def fetch_model(settings: Settings) -> None:
    """Download the local models that the settings name, unless they are here already."""
    if settings.embedding_url is None:
        model_folder(settings.embedding_model, settings.model_dir)
    if settings.reranker_model is not None:
        model_folder(settings.reranker_model, settings.model_dir)


def open_embedder(settings: Settings, *, for_queries: bool = False) -> Embedder:
    """Nothing that an embedder `for_queries` gives may be stored."""
    # Imported here, so that a process loads only the library that it uses.
    if settings.embedding_url is not None:
        from remnant_core.models.embed_endpoint import EndpointEmbedder

        return EndpointEmbedder(settings)
    from remnant_core.models.embed_local import LocalEmbedder

    return LocalEmbedder(settings, for_queries=for_queries)
