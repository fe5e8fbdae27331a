"""Grouping by meaning."""

import numpy as np

from remnant_core.derive.clusters import cluster, pack


def at_angles(**degrees):
    return {key: np.array([np.cos(a), np.sin(a)], np.float32) for key, d in degrees.items() for a in [np.radians(d)]}


def test_like_items_come_together_and_one_without_a_vector_stands_alone():
    vectors = at_angles(a=0, b=90, c=5, e=95)
    assert cluster("abcde", vectors, similarity=0.8, most=10) == [["a", "c"], ["b", "e"], ["d"]]


def test_small_steps_do_not_join_two_topics():
    vectors = at_angles(a=0, b=30, c=60, d=90)
    assert cluster("abcd", vectors, similarity=0.8, most=10) == [["a", "b"], ["c", "d"]]


def test_a_full_cluster_takes_no_more():
    assert cluster("abc", at_angles(a=0, b=0, c=0), similarity=0.8, most=2) == [["a", "b"], ["c"]]


def test_packing_divides_only_a_cluster_that_is_too_large_alone():
    sizes = {"a": 2, "b": 2, "c": 2, "d": 1, "e": 9, "f": 1}
    assert pack(["a", "bc", "d", "ef"], sizes.get, room=5, most=4) == [["a"], ["b", "c", "d"], ["e"], ["f"]]
