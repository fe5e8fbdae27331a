"""Dates in running text."""

from datetime import datetime

import pytest

from remnant_core.text.date_ranges import find_ranges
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
        ("1.5 years ago", "2022-11-01", "2022-12-01"),
        ("a year and a half ago", "2022-11-01", "2022-12-01"),
        ("two and a half years ago", "2021-11-01", "2021-12-01"),
        ("half a year ago", "2023-11-01", "2023-12-01"),
        ("twenty-two years ago", "2002-01-01", "2003-01-01"),
        ("eighteen months ago", "2022-11-01", "2022-12-01"),
        ("the last week and a half", "2024-04-30", "2024-05-11"),
        ("the past 3 days", "2024-05-07", "2024-05-11"),
        ("last summer", "2023-06-01", "2023-09-01"),
        ("May 2023", "2023-05-01", "2023-06-01"),
        ("the 7th of May, 2021", "2021-05-07", "2021-05-08"),
        ("March 3-5", "2024-03-03", "2024-03-06"),
        ("first week of August 2023", "2023-08-01", "2023-08-08"),
        ("Q4 2023", "2023-10-01", "2024-01-01"),
        ("2020-02-29", "2020-02-29", "2020-03-01"),
        ("13/02/2023", "2023-02-13", "2023-02-14"),
        ("tmrw", "2024-05-11", "2024-05-12"),
        ("last nite", "2024-05-09", "2024-05-10"),
        ("last wknd", "2024-05-04", "2024-05-06"),
        ("2 yrs ago", "2022-01-01", "2023-01-01"),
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
        "1,000 years ago",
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


@pytest.mark.parametrize(
    ("query", "label", "inside", "outside"),
    [
        ("What happened before June 2023?", "before June 2023", ["1990-01-01", "2023-05-31"], ["2023-06-01"]),
        ("and AFTER June 2023?", "after June 2023", ["2023-07-01", "2030-01-01"], ["2023-06-30"]),
        ("since June 2023", "since June 2023", ["2023-06-01", "2024-05-01"], ["2023-05-31"]),
        ("between March and May 2022", "March 2022 to May 2022", ["2022-03-01", "2022-05-31"], ["2024-03-15"]),
        ("Between 2019 and 2021?", "2019 to 2021", ["2019-01-01", "2021-12-31"], ["2018-12-31", "2022-01-01"]),
        ("from 2019 to 2021", "2019 to 2021", ["2020-06-01"], ["2018-12-31", "2022-01-01"]),
        ("the week before 3 May 2022", "3 May 2022", ["2022-05-03"], ["2021-01-01"]),
    ],
)
def test_the_words_around_a_querys_dates_make_a_range(query, label, inside, outside):
    [found] = find_ranges(query, FRIDAY_NIGHT)
    assert found.label == label
    days = [day for day in inside + outside if found.since.isoformat() <= f"{day}T12" < found.until.isoformat()]
    assert days == inside


@pytest.mark.parametrize("query", ["in March 2022 and May 2023", "between May 2023 and March 2022"])
def test_two_dates_that_make_no_range_stay_two(query):
    dates = find_dates(query, FRIDAY_NIGHT)
    assert len(dates) == 2
    assert find_ranges(query, FRIDAY_NIGHT) == dates
