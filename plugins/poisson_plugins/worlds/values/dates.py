"""Dates that suit their names: a start lies before its end, a plan ahead, and what has happened behind.

They are drawn once for a tool, and not for each task, so every task's today lies in the same four weeks.
"""

import re
from datetime import UTC, date, datetime, timedelta

from poisson_plugins.worlds.values.dice import Dice
from poisson_tasks.schemas import gist

_FIRST_MONDAY = datetime(2027, 2, 1, tzinfo=UTC)
_WEEKS, _WORKING_DAYS = 4, 5
#: The first and last week, counted from that Monday, by whether a date is past and whether it is an end.
_WEEKS_OF = {(True, False): (-4, -3), (True, True): (-2, -1), (False, False): (5, 7), (False, True): (8, 11)}
#: What has a time of day to start and to end at does both on this day.
_DAY_OF_AN_EVENT = _FIRST_MONDAY + timedelta(weeks=5, days=1)
_MORNING, _AFTERNOON = (9, 11), (14, 17)

_ENDING = re.compile(r"\b(end|until|to|before|expir\w*|due|return|deadline|out|lte?|max|latest|finish\w*)\b")
_HAS_HAPPENED = re.compile(
    r"\b(created|creation|updated|modified|completed|completion|entered|deleted|trashed|signed|first|last|oldest|ts|logical)\b"
)
_LOOKS_BACK = re.compile(r"\b(backfill|analytic|metric|usage|history|log|audit|timesheet|statement|report)\b")
_BIRTH, _OF_AN_ANIMAL = re.compile(r"\b(birth|birthday|dob)\b"), re.compile(r"\b(pet|animal)\b")
#: The least and the most days since a birth, by whether it is an animal's.
_AGES = {False: (8_000, 22_000), True: (300, 4_000)}
_OF_AN_EVENT = re.compile(r"(\w+ )*(start|end) time|start|end")
_ISO = re.compile(r"2\d\d\d-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[-+][\d:]+)?)?")


def draw_today(dice: Dice) -> date:
    """A working day that lies after every past date, and before every planned one."""
    return (_FIRST_MONDAY + timedelta(weeks=dice.below(_WEEKS), days=dice.below(_WORKING_DAYS))).date()


def draw_moment(name: str, about: str, dice: Dice) -> datetime:
    """A time in working hours for a property called `name`, of a tool that is `about` these words."""
    label = gist(name)
    if _BIRTH.search(label):
        return _FIRST_MONDAY - timedelta(days=dice.between(*_AGES[bool(_OF_AN_ANIMAL.search(about))]))
    is_past = bool(_HAS_HAPPENED.search(label) or _LOOKS_BACK.search(about)) and "expir" not in label
    is_an_end = bool(_ENDING.search(label))
    week = dice.between(*_WEEKS_OF[is_past, is_an_end])
    day = _FIRST_MONDAY + timedelta(weeks=week, days=dice.below(_WORKING_DAYS))
    if _OF_AN_EVENT.fullmatch(label) and not is_past:
        day = _DAY_OF_AN_EVENT
    hour = dice.between(*(_AFTERNOON if is_an_end else _MORNING))
    return day + timedelta(hours=hour, minutes=dice.pick((0, 30)))


def format_of(example: str) -> str | None:
    """The `strftime` format of an example that is an ISO date since 2000, with or without a time."""
    if not (found := _ISO.fullmatch(example)):
        return None
    joint, seconds, _, zone = found.groups()
    return "%Y-%m-%d" + (f"{joint}%H:%M{':00' * bool(seconds)}{'Z' * bool(zone)}" if joint else "")
