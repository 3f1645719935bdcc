"""Values and sentences as a person writes them."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from poisson_plugins.worlds.jobs.domain import PLACEHOLDER
from poisson_plugins.worlds.jobs.stream import Stream

# Spelled out here, since strftime follows the locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905

_BY_OFFSET = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_BY_WEEK = {-1: "last", 0: "this", 1: "next"}
_SUNDAY = 6
#: A date this near cannot be taken for one in another year.
_DAYS_WITHOUT_A_YEAR = 120
_PERCENT_RELATIVE = 70
_PERCENT_WITH_A_WEEKDAY = 35
#: Marks a phrase such as "tomorrow" or "next Friday", before which "on" is dropped.
_ADVERB = "\0"
_VOWEL_SOUND = re.compile(
    r"""["'$\u00a3\u20ac]?(?:[aeioAEIO](?!u|ne\b)|[Aa]u|[Oo]u|[Uu](?!ni|s[aeu]|t[ei]|r[aei]|[A-Z])|[Hh]o(?:ur|nest|nou?r)
    |[FHLMNRSX](?![a-z])|8|1[18](?![0-9]))""",
    re.VERBOSE,
)


def with_article(words: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(words) else 'a'} {words}"


def either(words: Sequence[str], joint: str = "or") -> str:
    """As in "a, b or c"."""
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else words[0]


def sentence(words: str) -> str:
    return words[0].upper() + words[1:]


def filled(phrase: str, values: Mapping[str, str]) -> str:
    """A domain's phrase with its placeholders filled, and the small words before them made to fit."""
    done, *pieces = PLACEHOLDER.split(phrase)
    for name, after in zip(pieces[::2], pieces[1::2], strict=True):
        value = values[name]
        if value.startswith(_ADVERB):
            done, value = re.sub(r"\bon $", "", done), value[1:]
        elif article := re.search(r"\ban? $", done):
            done, value = done[: article.start()], with_article(value)
        elif value.startswith("that "):
            done = re.sub(r"\bthat $", "", done)
        done += value + after
    return done


def say_date(today: date, days: int, stream: Stream, month_first: bool) -> str:
    """A day, in words that have one meaning for a reader who knows what day it is."""
    day = today + timedelta(days)
    weekday = WEEKDAYS[day.weekday()]
    if stream.chance(_PERCENT_RELATIVE):
        if days in _BY_OFFSET:
            return _ADVERB + _BY_OFFSET[days]
        # "Next Friday" is plain only if it is both the coming one and in next week. Sunday's week never is.
        weeks = (today.weekday() + days) // 7
        if abs(days) <= 7 and day.weekday() != _SUNDAY and (weeks or days > 0):
            return f"{_ADVERB}{_BY_WEEK[weeks]} {weekday}"
    spelled = day_and_month(day, month_first)
    if abs(days) > _DAYS_WITHOUT_A_YEAR:
        return f"{spelled}{',' * month_first} {day.year}"
    return f"{weekday}{',' * month_first} {spelled}" if stream.chance(_PERCENT_WITH_A_WEEKDAY) else spelled


def day_and_month(day: date, month_first: bool) -> str:
    month = MONTHS[day.month - 1]
    return f"{month} {day.day}" if month_first else f"{day.day} {month}"


def say_time(minutes: int, twelve_hours: bool) -> str:
    hour, minute = divmod(minutes, 60)
    if not twelve_hours or hour == 0:
        return f"{hour:02}:{minute:02}"
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''}{'am' if hour < 12 else 'pm'}"


def say_money(cents: int, sign: str) -> str:
    return f"{'-' * (cents < 0)}{sign}{abs(cents) / 100:,.{2 if cents % 100 else 0}f}"


def say_number(number: float) -> str:
    return f"{number:,}".removesuffix(".0") if abs(number) >= 10_000 else f"{number:g}"
