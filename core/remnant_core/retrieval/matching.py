"""How well some memories' chunks match a query: by meaning, by keyword, and token by token. Pure."""

from collections import Counter
from collections.abc import Sequence, Set
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from remnant_core.models.embedder import Floats, QueryEmbedding
from remnant_core.retrieval.embeddings import TERM, VECTOR, Chunk
from remnant_core.retrieval.keywords import rarity, saturate
from remnant_core.retrieval.query import Query

if TYPE_CHECKING:
    from remnant_core.models.integer_product import IntegerProduct

Column = NDArray[np.float64]

_QUERY_TOKENS = 32
# Candidates hold the query's terms far more often than memories at large, so rarity is taken as if among more.
_CORPUS_PER_CANDIDATE = 4
_SMALLEST_CORPUS = 200
# Tokens are unpacked this many at a time, to stay in the processor's cache.
_BLOCK_TOKENS = 1024


class Matches(Struct, kw_only=True, frozen=True):
    """One row a memory. Each score is that of its best chunk, and runs from about 0 to about 1."""

    dense: Column
    keyword: Column
    literal: Column  # the share of the query that is codes, numbers or another script, and is matched exactly
    late: Column  # the mean, over the query's tokens, of the likeness of the chunk's nearest token
    by_term: Column  # memories by terms; times `term_weights` it gives a keyword score
    term_weights: Column
    by_token: Column  # the same for late interaction
    token_weights: Column
    best_chunk: list[int]

    @property
    def blend(self) -> Column:
        """One figure for how well the text alone matches."""
        return _blend(self.dense, self.keyword, self.late)


def match(query: Query, memories: Sequence[Sequence[Chunk]], ignored: Set[int] = frozenset()) -> Matches:
    """`ignored` holds terms that some other feature accounts for. There must be a memory, each with a chunk."""
    chunks = [chunk for own in memories for chunk in own]
    starts = np.cumsum([0, *map(len, memories)])[:-1]

    def best(scores: Column) -> Column:
        return np.maximum.reduceat(scores, starts)

    by_term = term_matrix(query, chunks)
    corpus = max(len(memories) * _CORPUS_PER_CANDIDATE, _SMALLEST_CORPUS)
    idf = rarity((best(by_term) > 0).sum(axis=0), corpus)
    counted = np.array([term not in ignored for term in query.terms.tolist()], bool)
    term_weights = _shares(idf * counted if counted.any() else idf)
    keyword = by_term @ term_weights
    literal = (by_term > 0) @ (term_weights * query.literal)

    # Text that no model has read is taken to match in meaning as well as it does in words.
    guess = np.minimum(keyword, 1) * 0.6
    trust = _trust(query.embedding)
    unread = np.array([not chunk.vector for chunk in chunks])
    dense = guess if query.embedding is None else np.where(unread, guess, cosines(query, chunks) * trust)
    by_token, token_weights = dense[:, None], np.ones(1)
    if query.embedding is not None and query.embedding.tokens is not None:
        tokens, weights = _weighted_tokens(query, query.embedding, term_weights)
        if len(weights):
            bare = np.array([not chunk.token_bits for chunk in chunks])
            by_token, token_weights = (
                np.where(bare[:, None], by_token, _nearest_tokens(tokens, chunks) * trust),
                weights,
            )
    late = by_token @ token_weights
    promise = _blend(dense, keyword, late) + literal
    return Matches(
        dense=best(dense),
        keyword=best(keyword),
        literal=best(literal),
        late=best(late),
        by_term=best(by_term),
        term_weights=term_weights,
        by_token=best(by_token),
        token_weights=token_weights,
        best_chunk=[
            int(promise[start : start + len(own)].argmax()) if len(own) > 1 else 0
            for start, own in zip(starts.tolist(), memories, strict=True)
        ],
    )


def term_matrix(query: Query, chunks: Sequence[Chunk]) -> Column:
    """Chunks by the query's terms: BM25's weight of each, before rarity."""
    matrix = np.zeros((len(chunks), len(query.terms)))
    if matrix.size:
        held = np.frombuffer(b"".join(chunk.terms for chunk in chunks), TERM)
        rows = np.repeat(np.arange(len(chunks)), [len(chunk.terms) // TERM.itemsize for chunk in chunks])
        lengths = np.bincount(rows, held["count"], len(chunks))
        columns = np.searchsorted(query.terms, held["id"]).clip(max=len(query.terms) - 1)
        found = query.terms[columns] == held["id"]
        matrix[rows[found], columns[found]] = saturate(held["count"][found], lengths[rows[found]])
    return matrix


def cosines(query: Query, chunks: Sequence[Chunk]) -> Column:
    """Rescaled so that unrelated text gives about 0. A chunk with no vector gives no more than that."""
    if query.embedding is None:
        return np.zeros(len(chunks))
    size = len(query.embedding.vector)
    blank = bytes(size * VECTOR.itemsize)
    vectors = np.frombuffer(b"".join(chunk.vector or blank for chunk in chunks), VECTOR).reshape(-1, size)
    return (vectors.astype(np.float64) @ query.embedding.vector - query.baseline) / (1 - query.baseline)


def _blend(dense: Column, keyword: Column, late: Column) -> Column:
    return 0.3 * dense + 0.2 * keyword + 0.5 * late


def _trust(embedding: QueryEmbedding | None) -> float:
    """To a model that lacks a script's characters, all text in that script is alike."""
    words = [word for word in embedding.words if not word or word.isalnum()] if embedding else []
    return (sum(map(bool, words)) / len(words)) ** 3 if words else 1.0


def _shares(weights: Column) -> Column:
    return weights / (weights.sum() or 1)


def _weighted_tokens(query: Query, embedding: QueryEmbedding, term_weights: Column) -> tuple[Floats, Column]:
    """A token weighs what its word does in keyword search, so stop words and punctuation drop out."""
    assert embedding.tokens is not None
    pieces, of_term = Counter(embedding.words), dict(zip(query.terms.tolist(), term_weights.tolist(), strict=True))
    of_word = {word: max((of_term.get(term, 0) for term in query.of_word(word)), default=0) for word in pieces}
    weights = np.array([of_word[word] / pieces[word] ** 0.5 for word in embedding.words], np.float64)
    heaviest = np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), _QUERY_TOKENS)]
    return embedding.tokens[heaviest], _shares(weights[heaviest])


def _nearest_tokens(tokens: Floats, chunks: Sequence[Chunk]) -> Column:
    """Chunks by query tokens: the cosine between each and the nearest of the chunk's sign vectors."""
    size = tokens.shape[1]
    width = -(-size // 8)
    stored = [chunk.token_bits or bytes(width) for chunk in chunks]
    bits = np.frombuffer(b"".join(stored), np.uint8).reshape(-1, width)
    steps = np.abs(tokens).max(axis=1) / 127
    columns, product = np.rint(tokens.T / steps).astype(np.int8, order="C"), _integer_product()
    blocks = (bits[start : start + _BLOCK_TOKENS] for start in range(0, len(bits), _BLOCK_TOKENS))
    dots = np.concatenate([product(np.unpackbits(block, axis=1, count=size), columns).T for block in blocks], axis=1)
    nearest = np.maximum.reduceat(dots, np.cumsum([0, *(len(own) // width for own in stored)])[:-1], axis=1).T
    # The bits stand for -1 and 1, not for 0 and 1.
    scaled: Column = (2 * nearest - columns.sum(axis=0)) * steps / size**0.5
    return scaled


@cache
def _integer_product() -> "IntegerProduct":
    from remnant_core.models.integer_product import IntegerProduct  # only a local model gives tokens

    return IntegerProduct()
