"""Finds dates in running text and resolves them against the time at which it was said.

Date libraries parse a string that is known to be a date; their search modes take milliseconds a sentence and read
"may" or "second" as dates. This runs on every query, so it is a small grammar of its own over dateutil's arithmetic.
"""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from enum import Enum
from itertools import groupby

from dateutil.relativedelta import relativedelta
from msgspec import Struct

from remnant_core.text.periods import MONTHS, Grain, Period, period_around


class Lean(Enum):
    """Which "Friday" or "May" is meant when the text does not say."""

    PAST = -1
    NEAREST = 0
    FUTURE = 1


class DateMention(Struct, frozen=True):
    """`text[start:end]` names the time from `since` up to `until`, in the anchor's own offset."""

    start: int
    end: int
    since: datetime
    until: datetime
    grain: Grain
    label: str  # "14 March 2023", "the week of 6 March 2023", "May 2023"
    relative: bool  # whether it depends on the anchor, so that a later reader needs the label


def _by_first_letter(words: str) -> str:
    """The same alternatives, nested: `re` would try each of them in turn at every word."""
    groups = groupby(sorted(words.split("|")), key=lambda word: word[0])
    return "|".join(f"{first}(?:{'|'.join(word[1:] for word in group)})" for first, group in groups)


_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_COUNTS = {
    **{word: count for count, word in enumerate(f"{_ONES}|{_TEENS}".split("|"), 1)},
    **{word: 10 * count for count, word in enumerate(_TENS.split("|"), 2)},
    "a": 1,
    "an": 1,
    "couple": 2,
    "few": 3,
    "several": 4,
    "half a": 0.5,
}
_SMALLER_UNITS = {"week": ("day", 7), "month": ("week", 4.35), "year": ("month", 12), "decade": ("year", 10)}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # northern hemisphere
_SHIFTS = {"last": -1, "past": -1, "this past": -1, "previous": -1, "this": 0, "next": 1, "this coming": 1, "coming": 1}
_DAYS = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1, "day after tomorrow": 2}
# As people type them in a hurry.
_SHORT = {"tmrw": "tomorrow", "yday": "yesterday", "last nite": "last night"}
_SHORT |= {"wk": "week", "wknd": "weekend", "yr": "year"}
_CJK_RELATIVE = {
    **{word: (Grain.DAY, shift) for shift, word in enumerate(("前天", "昨天", "今天", "明天", "后天"), -2)},
    **{word: (Grain.WEEK, shift) for shift, word in enumerate(("上周", "本周", "下周"), -1)},
    **{word: (Grain.MONTH, shift) for shift, word in enumerate(("上个月", "这个月", "下个月"), -1)},
    **{word: (Grain.YEAR, shift) for shift, word in enumerate(("去年", "今年", "明年"), -1)},
}

_MONTH_WORDS = "|".join(name.lower() for name in MONTHS) + "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
_WEEKDAY_WORDS = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SEASON_WORDS = "|".join(_SEASON_STARTS)
_MONTH = rf"(?P<month>{_MONTH_WORDS})\b"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?: ?[-–] ?(?P<last>[0-3]?\d)(?:st|nd|rd|th)?)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SHIFT = r"(?P<shift>this past|this coming|last|past|previous|this|next|coming)"
_OF_YEAR = rf"(?:\.?,? ?(?:of )?{_YEAR}|,? (?:of )?(?P<years>last|this|next) year)"
_NUMBER = rf"(?<!\d[.,])\d{{1,3}}(?:\.\d\d?)?|(?:{_TENS})[- ](?:{_ONES})|{_by_first_letter('|'.join(_COUNTS))}"
_COUNT = rf"(?:a (?=couple|few))?(?P<count>{_NUMBER})(?: of|(?P<half> and a half))?"
_UNIT = r"(?P<unit>day|weekend|week|fortnight|month|quarter|year|decade|wknd|wk|yr)s?"
_HALF_MORE = r"(?P<half_more> and a half)"
_NOT_RECURRING = "".join(
    rf"(?<!\b{word} )"
    for word in ("every", "each", "other", "a", "the", "my", "our", "black", "first", "second", "third", "last")
)
_NO_MEASURE = r"(?![.,:/]\d|%| ?(?:ms|px|mb|gb|km|kg|words|users|people|times|steps|hours|minutes|dollars)\b)"

# Every date holds one of these, and the grammar is tried only around them.
_TRIGGER_WORDS = (
    f"{_MONTH_WORDS}|{_SEASON_WORDS}|today|tonight|tomorrow|yesterday|morning|afternoon|evening|nights?|days?|weeks?"
    "|weekends?|fortnights?|months?|quarters?|years?|decades?|mon|monday|tues?|tuesday|wed|wednesday|thu|thurs"
    r"|thursday|fri|friday|sat|saturday|sun|sunday|tmrw|yday|nite|tonite|wknds?|wks?|yrs?|19\d\d|20\d\d"
)
_TRIGGER = re.compile(rf"\b(?:{_by_first_letter(_TRIGGER_WORDS)})\b")
_CJK_TRIGGER = re.compile(rf"{_TRIGGER.pattern}|[年天周月]")
# What stands before a date in a simple past clause, as in "we moved house in". "We booked a room in" looks ahead.
_TOLD_AS_PAST = re.compile(
    r"\b(?:i|we|he|she|they) (?:just |finally )?"
    r"(?!booked|planned|scheduled|decided|agreed|promised|wanted|need|registered|signed|reserved|arranged|accepted)"
    r"(?:was|were|went|came|saw|met|left|quit|began|sold|lost|won|\w+ed)\b"
    r"(?:(?!\b(?:and|but|that|will|going|for|starting)\b)[^.,;!?'’\n])* (?:in|on|since) $",
    re.IGNORECASE,
)
_TOLD_AS_COMING = re.compile(
    r"\b(?:i|we|he|she|they)(?:['’]ll| will| (?:start|begin|leave|arrive|move)s?)\b"
    r"(?:(?!\b(?:and|but|that|what|which)\b)[^.,;!?'’\n])* (?:in|on) $",
    re.IGNORECASE,
)
_REACH = 40
_ASCII_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")

_Fields = dict[str, str | None]
_Reader = Callable[[_Fields, date, Lean], Period | None]


def _choose(periods: Iterable[Period], today: date, shift: str | None, lean: Lean) -> Period:
    """One of a recurring period's occurrences, given in order."""
    options = list(periods)
    if step := _SHIFTS.get(shift or ""):
        ended = [period for period in options if period.after <= today]
        return ended[-1] if step < 0 else next(period for period in options if period.first > today)
    if lean is Lean.FUTURE:
        return next(period for period in options if period.after > today)
    if lean is Lean.PAST and not shift:
        return [period for period in options if period.first <= today][-1]
    return min(options, key=lambda period: max((period.first - today).days, (today - period.after).days + 1))


def _yearly(build: Callable[[int], Period], fields: _Fields, today: date, lean: Lean) -> Period:
    if year := fields.get("year"):
        return build(int(year))
    if years := fields.get("years"):
        return build(today.year + _SHIFTS[years])
    return _choose(map(build, range(today.year - 2, today.year + 2)), today, fields.get("shift"), lean)


def _calendar(fields: _Fields, today: date, lean: Lean) -> Period:
    name = fields.get("month") or "1"
    month = int(name) if name.isdigit() else _MONTH_NUMBERS[name[:3]]

    def build(year: int) -> Period:
        if not (day := fields.get("day")):
            return period_around(date(year, month, 1), Grain.MONTH if fields.get("month") else Grain.YEAR)
        first = date(year, month, int(day))
        if (last := fields.get("last")) and int(last) > first.day:
            return Period(first, date(year, month, int(last)) + timedelta(days=1), Grain.RANGE)
        return period_around(first, Grain.DAY)

    return _yearly(build, fields, today, lean)


def _numeric(fields: _Fields, today: date, lean: Lean) -> Period | None:
    """3/4/2023 is March to some and April to others, so it is read only where one order is impossible."""
    day, month = int(fields["a"] or 0), int(fields["b"] or 0)
    if month > 12:
        day, month = month, day
    elif day <= 12 and day != month and fields["mark"] != ".":
        return None
    return period_around(date(int(fields["year"] or 0), month, day), Grain.DAY)


def _week_of_month(fields: _Fields, today: date, lean: Lean) -> Period:
    month = _calendar(fields, today, lean)
    if fields["nth"] == "last":
        return Period(month.after - timedelta(weeks=1), month.after, Grain.RANGE)
    first = month.first + timedelta(weeks=("first", "second", "third", "fourth").index(fields["nth"] or ""))
    return Period(first, first + timedelta(weeks=1), Grain.RANGE)


def _three_months(fields: _Fields, today: date, lean: Lean) -> Period:
    month = _SEASON_STARTS.get(fields.get("season") or "") or int(fields["quarter"] or 0) * 3 - 2

    def build(year: int) -> Period:
        return Period(date(year, month, 1), date(year, month, 1) + relativedelta(months=3), Grain.QUARTER)

    return _yearly(build, fields, today, lean)


def _named_day(fields: _Fields, today: date, lean: Lean) -> Period:
    return period_around(today, Grain.DAY, _DAYS.get(fields["name"] or "", 0))


def _weekday(fields: _Fields, today: date, lean: Lean) -> Period:
    offset = _WEEKDAYS.index((fields["weekday"] or "")[:3]) - today.weekday()
    if weeks := fields.get("weeks"):
        return period_around(today, Grain.DAY, offset + 7 * _SHIFTS[weeks])
    days = (period_around(today, Grain.DAY, offset + week) for week in (-7, 0, 7))
    return _choose(days, today, fields.get("shift"), lean)


def _shifted(fields: _Fields, today: date, lean: Lean) -> Period:
    grain, shift = Grain(fields["unit"] or ""), _SHIFTS[fields["shift"] or ""]
    if grain is Grain.WEEKEND and shift == 0 and lean is Lean.PAST and today.weekday() < 2:
        shift = -1  # on a Monday, "this weekend" is the one just gone
    return period_around(today, grain, shift)


def _amount(fields: _Fields) -> tuple[float, str]:
    """How many, and of what. A fraction is counted in the next smaller unit: a year and a half is 18 months."""
    words, unit = fields.get("count") or "a", fields["unit"] or ""
    count = _COUNTS.get(words) or sum(_COUNTS.get(word) or float(word) for word in re.split("[- ]", words))
    if fields.get("half") or fields.get("half_more"):
        count += 0.5
    if count % 1 and unit in _SMALLER_UNITS:
        unit, size = _SMALLER_UNITS[unit]
        count *= size
    return count, unit


def _counted(fields: _Fields, today: date, lean: Lean) -> Period:
    amount, unit = _amount(fields)
    grain, size = {"fortnight": (Grain.WEEK, 2), "decade": (Grain.YEAR, 10)}.get(unit) or (Grain(unit), 1)
    count = round(size * amount)
    if not (shift := fields.get("shift")):
        return period_around(today, grain, -count if fields.get("ago") else count)
    days = {Grain.DAY: 1, Grain.MONTH: 31, Grain.QUARTER: 92, Grain.YEAR: 366}.get(grain, 7) * count
    first, last = sorted((today, today + timedelta(days=days * (_SHIFTS[shift] or -1))))
    return Period(first, last + timedelta(days=1), Grain.RANGE)


def _cjk(fields: _Fields, today: date, lean: Lean) -> Period:
    return period_around(today, *_CJK_RELATIVE[fields["name"] or ""])


def _after(*words: str) -> str:
    return "(?:" + "|".join(rf"(?<=\b{word})" for word in words) + ")"


_IN = ("in ", "since ", "during ", "until ", "till ", "before ", "after ", "from ", "early ", "late ", "mid-", "mid ")
# Longer forms come first: at one position, the first that matches is taken.
_FORMS: tuple[tuple[str, _Reader], ...] = (
    (rf"{_YEAR}[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)(?:t[\d:.]{{5,15}}z?)?", _calendar),
    (rf"(?P<a>[0-3]?\d)(?P<mark>[/.-])(?P<b>[0-3]?\d)[/.-]{_YEAR}", _numeric),
    (rf"(?P<nth>first|second|third|fourth|last) week (?:of|in) {_MONTH}{_OF_YEAR}?", _week_of_month),
    (rf"(?:{_WEEKDAY_WORDS},? )?(?:the )?(?<![\d.:$]){_DAY} (?:of )?{_MONTH}{_OF_YEAR}?", _calendar),
    (rf"(?:{_WEEKDAY_WORDS},? )?{_MONTH}\.? (?:the )?{_DAY}\b(?![:%]|[.,]\d{{1,3}}\b){_OF_YEAR}?", _calendar),
    (rf"{_MONTH}{_OF_YEAR}", _calendar),
    (rf"{_SHIFT} {_MONTH}", _calendar),
    (_after(*_IN, "of ", "by ", "for ", "to ", "through ", "between ", "and ") + _MONTH + "(?!['’]s)", _calendar),
    (rf"(?P<season>{_SEASON_WORDS}){_OF_YEAR}", _three_months),
    (rf"{_SHIFT} (?P<season>{_SEASON_WORDS})", _three_months),
    (rf"q(?P<quarter>[1-4]){_OF_YEAR}", _three_months),
    (_after(*_IN, "of ", "year ", "around ") + _YEAR + r"(?!-\d)" + _NO_MEASURE, _calendar),
    (r"(?:the )?(?P<name>day before yesterday|day after tomorrow)", _named_day),
    (r"(?P<name>yesterday|tomorrow|today|tonight|(?<!the )last night|this (?:morning|afternoon|evening))", _named_day),
    (r"(?P<name>tmrw|yday|tonite|(?<!the )last nite)", _named_day),
    (rf"(?P<weekday>{_WEEKDAY_WORDS}) (?:of )?(?P<weeks>last|this|next) week", _weekday),
    (rf"(?<!the ){_SHIFT} (?P<weekday>{_WEEKDAY_WORDS}|mon|tues?|wed|thu|thurs|fri)", _weekday),
    (
        rf"{_NOT_RECURRING}(?P<weekday>{_WEEKDAY_WORDS})",
        _weekday,
    ),
    (rf"{_COUNT} {_UNIT}{_HALF_MORE}? (?:(?P<ago>ago|back)|from (?:now|today)(?! on))", _counted),
    (rf"(?:the )?{_SHIFT} {_UNIT}{_HALF_MORE}", _counted),
    (rf"(?:the )?{_SHIFT} {_COUNT} {_UNIT}", _counted),
    (rf"the (?P<shift>past|last|next|coming) (?!day|weekend|wknd){_UNIT}\b(?! of)", _counted),
    (rf"(?<!\bmy ){_SHIFT} (?P<unit>weekend|week|month|quarter|year|wknd|wk|yr)\b(?! of)", _shifted),
    (rf"in {_COUNT} {_UNIT}{_HALF_MORE}?\b(?! ago| of)(?P<ahead>)", _counted),
)
_CJK_FORMS: tuple[tuple[str, _Reader], ...] = (
    (rf"{_YEAR}年(?:(?P<month>[01]?\d)月(?:(?P<day>[0-3]?\d)[日号])?)?", _calendar),
    (f"(?P<name>{'|'.join(_CJK_RELATIVE)})", _cjk),
)
_READERS = [(re.compile(form), read) for form, read in _FORMS + _CJK_FORMS]
_BARE = [re.sub(r"\(\?P<\w+>", "(?:", pattern.pattern).join("()") for pattern, _ in _READERS]
_BEGINNING = re.compile(r"\b\w|[12\u4e00-\u9fff]")
_ANY = re.compile(rf"\b(?:{'|'.join(_BARE[: len(_FORMS)])})\b|{'|'.join(_BARE[len(_FORMS) :])}")


def find_dates_by_tense(text: str, anchor: datetime) -> list[DateMention]:
    """Each is the nearest that fits, unless its clause is in the simple past or looks ahead."""
    found = {each.start: each for each in find_dates(text, anchor, Lean.NEAREST)}
    for lean, clause in ((Lean.PAST, _TOLD_AS_PAST), (Lean.FUTURE, _TOLD_AS_COMING)):
        if told := {start for start in found if clause.search(text, max(start - 100, 0), start)}:
            found |= {each.start: each for each in find_dates(text, anchor, lean) if each.start in told}
    return list(found.values())


def find_dates(text: str, anchor: datetime, lean: Lean = Lean.PAST) -> list[DateMention]:
    """The dates in `text`, in order. Days begin at midnight in the anchor's offset."""
    lowered = text.lower()
    if len(lowered) != len(text):  # a few letters grow when lowered, which would move the offsets
        lowered = text.translate(_ASCII_LOWER)
    mentions: list[DateMention] = []
    done = 0
    for trigger in (_TRIGGER if lowered.isascii() else _CJK_TRIGGER).finditer(lowered):
        for first in _BEGINNING.finditer(lowered, max(done, trigger.start() - _REACH), trigger.start() + 1):
            if first.start() >= done and (found := _ANY.match(lowered, first.start(), trigger.end() + _REACH)):
                done = found.end()
                if mention := _resolve(found, text, anchor, lean):
                    mentions.append(mention)
    return mentions


def _resolve(found: re.Match[str], text: str, anchor: datetime, lean: Lean) -> DateMention | None:
    pattern, read = _READERS[(found.lastindex or 1) - 1]
    match = pattern.match(found.string, found.start(), found.endpos)
    if match is None:
        return None
    fields: _Fields = {name: _SHORT.get(value, value) for name, value in match.groupdict().items()}
    if "ahead" in fields and lean is Lean.PAST:  # "I read it in two days" is how long it took
        return None
    if _is_ordinary_word(match, text):
        return None
    try:
        if (period := read(fields, anchor.date(), lean)) is None:
            return None
        since, until = (datetime.combine(day, time.min, anchor.tzinfo) for day in period[:2])
    except (ValueError, OverflowError):  # 31 February, or beyond the calendar
        return None
    vague = fields.get("count") in ("few", "several") and period.grain is not Grain.RANGE
    label = f"around {period.label()}" if vague else period.label()
    return DateMention(found.start(), found.end(), since, until, period.grain, label, not fields.get("year"))


def _is_ordinary_word(match: re.Match[str], text: str) -> bool:
    """ "This may help", "to march" and "a gift for April" hold no date."""
    fields = match.groupdict()
    month = fields.get("month")
    if not month or month.isdigit() or fields.get("year") or fields.get("years"):
        return False
    before = match.string[max(0, match.start() - 8) : match.start()]
    surely_a_time = before.endswith(("in ", "since ", "during ", "until ", "early ", "late ", "mid-", "on "))
    if month in ("may", "march", "mar") and text[match.start("month")].islower():
        return not surely_a_time and fields.get("shift") not in ("last", "next")
    is_a_name_too = len(month) == 3 or month in ("april", "june")
    return is_a_name_too and match.group() == month and before.endswith(("to ", "and ", "for ", "from "))
