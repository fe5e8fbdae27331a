"""Calendar periods: the day, week, month or year around a date, and how to write one."""

from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


class Grain(StrEnum):
    DAY = "day"
    WEEKEND = "weekend"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"
    RANGE = "range"


class Period(NamedTuple):
    """From `first` up to, but not including, `after`."""

    first: date
    after: date
    grain: Grain

    def label(self) -> str:
        first, last = self.first, self.after - timedelta(days=1)
        match self.grain:
            case Grain.DAY:
                return _day(first)
            case Grain.WEEK | Grain.WEEKEND:
                return f"the {self.grain} of {_day(first)}"
            case Grain.MONTH:
                return _month(first)
            case Grain.YEAR:
                return str(first.year)
        if first.day == self.after.day == 1:
            return f"{_month(first)} to {_month(last)}"
        return f"{_day(first)} to {_day(last)}"


def period_around(day: date, grain: Grain, shift: int = 0) -> Period:
    """The period that holds `day`, moved by `shift` periods. Weeks begin on Monday."""
    monday = day - timedelta(days=day.weekday())
    match grain:
        case Grain.WEEKEND:
            saturday = monday + timedelta(days=5, weeks=shift)
            return Period(saturday, saturday + timedelta(days=2), grain)
        case Grain.WEEK:
            first, step = monday, relativedelta(weeks=1)
        case Grain.MONTH:
            first, step = day.replace(day=1), relativedelta(months=1)
        case Grain.QUARTER:
            first, step = date(day.year, (day.month - 1) // 3 * 3 + 1, 1), relativedelta(months=3)
        case Grain.YEAR:
            first, step = date(day.year, 1, 1), relativedelta(years=1)
        case _:
            return Period(day + timedelta(days=shift), day + timedelta(days=shift + 1), Grain.DAY)
    first += step * shift
    return Period(first, first + step, grain)


def _day(day: date) -> str:
    return f"{day.day} {_month(day)}"


def _month(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.year}"
