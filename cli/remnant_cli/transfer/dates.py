"""Times as files spell them. Whether the day or the month comes first is never guessed."""

import re
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from remnant_core.errors import Invalid
from remnant_core.times import parse_time

_IN_FIGURES = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:]),?(.*)")
_SHORT_YEAR = re.compile(r"^(\d\d?[- ][^\W\d]{3,9}[- ])(\d\d)(?![\d:])")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)  # of spreadsheets, which count days
_DAY_NUMBERS = range(25_569, 73_051)  # 1970 to 2099
_SECONDS = range(10**8, 10**11)


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class Dates:
    """Without an order, a reading is provisional until the whole file has been seen: then ask `settled`."""

    def __init__(self, order: DateOrder | None) -> None:
        self._order = order
        self._shown: set[DateOrder] = set()
        self.ambiguous: str | None = None  # the first that needed the order

    @property
    def settled(self) -> DateOrder | None:
        """The order that was given, or that the other dates agree on, as 25/03/2024 would."""
        return self._order or (next(iter(self._shown)) if len(self._shown) == 1 else None)

    def read(self, value: object) -> datetime | None:
        text = " ".join(str(value).split())
        if value is None or not text:
            return None
        try:
            if _NUMBER.fullmatch(text) and len(text) not in (8, 14):  # those lengths may be 20240315 and 20240315100000
                return _from_number(text)
            if figures := _IN_FIGURES.fullmatch(text):
                return self._from_figures(figures)
            return _from_words(text)
        except Invalid as error:
            raise Invalid(f"The time '{text[:80]}' {str(error).replace(f'{text!r} ', '')}") from None

    def _from_figures(self, figures: re.Match[str]) -> datetime:
        first, second, year = int(figures[1]), int(figures[3]), figures[4]
        order = self._order
        if order is None:
            order = DateOrder.MONTH_FIRST if second > 12 else DateOrder.DAY_FIRST
            # 24/03/15 may begin with its year, so it shows nothing.
            if second > 12 or (first > 12 and len(year) == 4):
                self._shown.add(order)
            elif first != second or len(year) == 2:
                self.ambiguous = self.ambiguous or figures[0]
        day, month = (first, second) if order is DateOrder.DAY_FIRST else (second, first)
        if month > 12:
            raise Invalid(f"is not a date when read {order}.")
        return parse_time(f"{_whole_year(year)}-{month:02}-{day:02} {figures[5].strip()}")


def _from_words(text: str) -> datetime:
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"(19|20)\d+", text):
        return _from_number(text)
    if text.isdigit():
        return parse_time(f"{text[:8]}T{text[8:] or '00'}")
    return parse_time(_SHORT_YEAR.sub(lambda date: date[1] + _whole_year(date[2]), text))


def _whole_year(year: str) -> str:
    return year if len(year) == 4 else ("19" if int(year) >= 70 else "20") + year


def _from_number(text: str) -> datetime:
    number = float(text[:32].replace(",", "."))
    if int(number) in _DAY_NUMBERS:
        return _DAY_ZERO + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if int(number / per_second) in _SECONDS:
            return parse_time(number / per_second)
    raise Invalid("is too small or too large for Unix time. Write it like 2024-03-15T10:00:00Z.")
