"""Which names are one entity."""

from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remnant_core.graph.names import name_key, resolve


def groups(names):
    entity_of, found = resolve(names), defaultdict(set)
    for name in filter(name_key, names):
        found[entity_of[name_key(name)]].add(name)
    return {frozenset(group) for group in found.values()}


@pytest.mark.parametrize(
    "names",
    [
        ["Tartu", "TARTU", " tartu. ", "Ｔａｒｔｕ"],
        ["Achebe", "Dr Achebe", "Dr. Achebe", "Doctor Achebe’s"],
        ["James", "James's", "James'"],
        ["Norrby Glass", "the Norrby Glass", "Norrby Glass, Ltd."],
        ["Jean-Luc", "Jean Luc"],
        ["U.S.A.", "USA"],
        ["Zoë", "Zoe\u0308"],
        ["Ysolde Marrack", "Ysolde", "Dr Marrack", "Ms Ysolde Marrack"],
        ["Ada Byron King", "Ada King", "Ada"],
        ["Mrs Okafor", "Okafor"],
        ["Holm Clinic", "Holm"],
        ["World Health Organization", "WHO"],
        ["青岛", "「青岛」"],
    ],
    ids=lambda names: names[0],
)
def test_spellings_and_short_forms_are_one_entity(names):
    assert groups(names) == {frozenset(names)}


@pytest.mark.parametrize(
    "names",
    [
        ["Locker 41", "Locker 42", "Locker"],
        ["Locker 41", "Locker", "41"],
        ["Romana", "Romania", "Roman"],
        ["William", "Williams"],
        ["C", "C++", "C#"],
        ["Python 3.1", "Python 31", "Python 3.11"],
        [".NET", "Net"],
        ["Mr Okafor", "Mrs Okafor", "Okafor"],
        ["Ana Silva", "Ana Costa", "Ana"],
        ["New York", "York"],
        ["Porto Airport", "Porto"],
        ["Bank of Ghent", "Ghent"],
        ["Holm Clinic", "Clinic"],
        ["Teo's Bakery", "Teo"],
        ["Plan B", "Plan"],
        ["American Nurses Association", "Ana"],
        ["Peña", "Pena"],
        ["青岛", "青岛啤酒"],
    ],
    ids=lambda names: names[0],
)
def test_similar_and_ambiguous_names_stay_apart(names):
    assert len(groups(names)) == len(names)


WORDS = ["Ana", "ana", "Silva", "Costa", "Dr", "Mrs", "the", "New", "41", "Ltd", "ASC", "Ana's", "Clinic", "'", "."]
NAMES = st.lists(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join) | st.text(max_size=6), max_size=8)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(NAMES, st.randoms(use_true_random=False))
def test_any_text_resolves_to_a_given_name_whatever_the_order(names, dice):
    entity_of = resolve(names)
    assert entity_of == resolve(dice.sample(names, len(names)))
    assert set(entity_of) == set(filter(None, map(name_key, names)))
    assert all(entity_of[entity] == entity for entity in entity_of.values())
