"""Dates in running text."""

from datetime import datetime

import pytest

from remnant_core.text.dates import Lean, find_dates

FRIDAY_NIGHT = datetime.fromisoformat("2024-05-10T21:30:00-07:00")


@pytest.mark.parametrize(
    ("words", "first", "after"),
    [
        ("today", "2024-05-10", "2024-05-11"),
        ("the day before yesterday", "2024-05-08", "2024-05-09"),
        ("last Friday", "2024-05-03", "2024-05-04"),
        ("next Monday", "2024-05-13", "2024-05-14"),
        ("last weekend", "2024-05-04", "2024-05-06"),
        ("last week", "2024-04-29", "2024-05-06"),
        ("two months ago", "2024-03-01", "2024-04-01"),
        ("the past 3 days", "2024-05-07", "2024-05-11"),
        ("last summer", "2023-06-01", "2023-09-01"),
        ("May 2023", "2023-05-01", "2023-06-01"),
        ("the 7th of May, 2021", "2021-05-07", "2021-05-08"),
        ("March 3-5", "2024-03-03", "2024-03-06"),
        ("first week of August 2023", "2023-08-01", "2023-08-08"),
        ("Q4 2023", "2023-10-01", "2024-01-01"),
        ("2020-02-29", "2020-02-29", "2020-03-01"),
        ("13/02/2023", "2023-02-13", "2023-02-14"),
        ("2023年5月", "2023-05-01", "2023-06-01"),
    ],
)
def test_a_date_is_found_and_resolved_in_the_anchors_offset(words, first, after):
    text = f"İt was {words}, I think."
    [found] = find_dates(text, FRIDAY_NIGHT)
    assert text[found.start : found.end] == words
    assert (found.since.isoformat(), found.until.isoformat()) == (f"{first}T00:00:00-07:00", f"{after}T00:00:00-07:00")


@pytest.mark.parametrize(
    "text",
    [
        "This may help",
        "we march on",
        "a gift for April",
        "every Monday",
        "I get the Sunday paper",
        "3/4/2023",
        "31 February 2023",
        "in 2000 words",
        "I read it in two days",
    ],
)
def test_what_only_looks_like_a_date_is_left_alone(text):
    assert find_dates(text, FRIDAY_NIGHT) == []


def test_the_lean_settles_which_tuesday_is_meant():
    labels = [find_dates("on Tuesday", FRIDAY_NIGHT, lean)[0].label for lean in (Lean.PAST, Lean.FUTURE)]
    assert labels == ["7 May 2024", "14 May 2024"]


def test_a_vague_count_gets_a_vague_label():
    assert find_dates("a few years ago", FRIDAY_NIGHT)[0].label == "around 2021"


def test_a_date_beyond_the_calendar_is_no_error():
    assert find_dates("900 decades ago", FRIDAY_NIGHT) == []
