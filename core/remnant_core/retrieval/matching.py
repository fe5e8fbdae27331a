"""How well some memories' chunks match a query: by meaning, by keyword, and token by token. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import cache
from itertools import accumulate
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
    starts, one_each = _starts(map(len, memories)), len(chunks) == len(memories)

    def best(scores: Column) -> Column:
        return scores if one_each else np.maximum.reduceat(scores, starts)

    by_term = term_matrix(query, chunks)
    corpus = max(len(memories) * _CORPUS_PER_CANDIDATE, _SMALLEST_CORPUS)
    idf = rarity((best(by_term) > 0).sum(axis=0), corpus)
    counted = np.array([term not in ignored for term in query.terms.tolist()], bool)
    term_weights = _shares(idf * counted if counted.any() else idf)
    keyword = by_term @ term_weights
    literal = (by_term > 0) @ (term_weights * query.literal)

    # Text that no model has read is taken to match in meaning as well as it does in words.
    dense, trust = np.minimum(keyword, 1) * 0.6, _trust(query.embedding)
    if query.embedding is not None:
        dense = _where_known(cosines(query, chunks) * trust, [chunk.vector for chunk in chunks], dense)
    by_token, token_weights = dense[:, None], np.ones(1)
    if query.embedding is not None and query.embedding.tokens is not None:
        tokens, weights = _weighted_tokens(query, query.embedding, term_weights)
        if len(weights):
            stored = [chunk.token_bits for chunk in chunks]
            by_token, token_weights = _where_known(_nearest_tokens(tokens, stored) * trust, stored, by_token), weights
    late = by_token @ token_weights
    best_chunk = [0] * len(memories)
    if not one_each:
        promise = _blend(dense, keyword, late) + literal
        best_chunk = [int(promise[at : at + len(own)].argmax()) for at, own in zip(starts, memories, strict=True)]
    return Matches(
        dense=best(dense),
        keyword=best(keyword),
        literal=best(literal),
        late=best(late),
        by_term=best(by_term),
        term_weights=term_weights,
        by_token=best(by_token),
        token_weights=token_weights,
        best_chunk=best_chunk,
    )


def term_matrix(query: Query, chunks: Sequence[Chunk]) -> Column:
    """Chunks by the query's terms: BM25's weight of each, before rarity."""
    matrix = np.zeros((len(chunks), len(query.terms)))
    if matrix.size:
        stored = [chunk.terms for chunk in chunks]
        held = np.frombuffer(b"".join(stored), TERM)
        rows = np.arange(len(chunks)).repeat(np.array(list(map(len, stored))) // TERM.itemsize)
        lengths = np.bincount(rows, held["count"], len(chunks))
        columns = query.terms[:-1].searchsorted(held["id"])
        (found,) = (query.terms[columns] == held["id"]).nonzero()
        matrix[rows[found], columns[found]] = saturate(held["count"][found], lengths[rows[found]])
    return matrix


def cosines(query: Query, chunks: Sequence[Chunk]) -> Column:
    """Rescaled so that unrelated text gives about 0. A chunk with no vector gives no more than that."""
    if query.embedding is None:
        return np.zeros(len(chunks))
    size = len(query.embedding.vector)
    blank = bytes(size * VECTOR.itemsize)
    vectors = np.frombuffer(b"".join([chunk.vector or blank for chunk in chunks]), VECTOR).reshape(-1, size)
    return (vectors.astype(np.float64) @ query.embedding.vector - query.baseline) / (1 - query.baseline)


def _starts(lengths: Iterable[int]) -> list[int]:
    return [0, *accumulate(lengths)][:-1]


def _where_known(scores: Column, stored: Sequence[bytes], guesses: Column) -> Column:
    """The guess stands in each row for which nothing was stored."""
    return scores if all(stored) else np.where(list(map(bool, stored)), scores.T, guesses.T).T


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
    of_word = {word: max([0.0, *(of_term.get(term, 0) for term in query.of_word(word))]) for word in pieces}
    weights = np.array([of_word[word] / pieces[word] ** 0.5 for word in embedding.words], np.float64)
    heaviest = (-weights).argsort(kind="stable")[: min(np.count_nonzero(weights), _QUERY_TOKENS)]
    return embedding.tokens[heaviest], _shares(weights[heaviest])


def _nearest_tokens(tokens: Floats, token_bits: Sequence[bytes]) -> Column:
    """Chunks by query tokens: the cosine between each and the nearest of the chunk's sign vectors."""
    size = tokens.shape[1]
    width = -(-size // 8)
    stored = [own or bytes(width) for own in token_bits]
    bits = np.frombuffer(b"".join(stored), np.uint8).reshape(-1, width)
    steps = np.abs(tokens).max(axis=1) / 127
    columns, product = np.rint(tokens.T / steps).astype(np.int8, order="C"), _integer_product()
    blocks = (bits[start : start + _BLOCK_TOKENS] for start in range(0, len(bits), _BLOCK_TOKENS))
    dots = np.concatenate([product(np.unpackbits(block, axis=1, count=size), columns).T for block in blocks], axis=1)
    nearest = np.maximum.reduceat(dots, _starts([len(own) // width for own in stored]), axis=1).T
    # The bits stand for -1 and 1, not for 0 and 1.
    scaled: Column = (2 * nearest - columns.sum(axis=0)) * steps / size**0.5
    return scaled


@cache
def _integer_product() -> "IntegerProduct":
    from remnant_core.models.integer_product import IntegerProduct  # only a local model gives tokens

    return IntegerProduct()
