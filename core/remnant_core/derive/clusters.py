"""Group episodes or facts by meaning. Pure: the vectors are given, and have unit length."""

from collections.abc import Callable, Mapping, Sequence
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


def cluster(ids: Sequence[UUID], vectors: Mapping[UUID, Vector], similarity: float, most: int) -> list[list[UUID]]:
    """Each item joins the cluster, not yet full, whose members it is most like on average, or begins one.

    The mean over members, unlike the nearest member, keeps a chain of small steps from joining two topics.
    """
    clusters: list[list[UUID]] = [[key] for key in ids if key not in vectors]
    placed = [key for key in ids if key in vectors]
    if not placed:
        return clusters
    members: list[list[UUID]] = []
    sums = np.zeros((len(placed), len(vectors[placed[0]])), np.float32)
    sizes = np.zeros(len(placed))
    for key in placed:
        count = len(members)
        likeness = np.where(sizes[:count] < most, sums[:count] @ vectors[key] / sizes[:count], -1)
        best = int(likeness.argmax()) if count and likeness.max() >= similarity else count
        if best == count:
            members.append([])
        members[best].append(key)
        sums[best] += vectors[key]
        sizes[best] += 1
    order = {key: index for index, key in enumerate(ids)}
    return sorted(clusters + members, key=lambda keys: order[keys[0]])


def pack(clusters: Sequence[Sequence[UUID]], size: Callable[[UUID], int], room: int, most: int) -> list[list[UUID]]:
    """Put small clusters together, so that each needs no call of its own. Only one too large alone is divided."""
    packs: list[list[UUID]] = []

    def fits(keys: Sequence[UUID]) -> bool:
        return len(keys) <= most and sum(map(size, keys)) <= room

    for keys in clusters:
        for piece in [keys] if fits(keys) else [[key] for key in keys]:
            if packs and fits([*packs[-1], *piece]):
                packs[-1].extend(piece)
            else:
                packs.append(list(piece))
    return packs
