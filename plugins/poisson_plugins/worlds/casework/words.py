"""The words of one task: its theme's nouns, and how a person writes its amounts and its dates."""

from datetime import timedelta

from poisson_plugins.worlds.casework.book import Book
from poisson_plugins.worlds.jobs import english
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.records.style import Style

_MAJOR_UNITS = {"USD": "dollars", "EUR": "euros", "GBP": "pounds"}
_NOUNS = ("case", "entry", "remedy", "budget", "batch", "channel")
_OTHER_WORDS = ("measure", "agreed", "actual", "verb", "given")


class Words:
    """Fills a phrase such as "{A_case}'s {measure}". Each noun also comes as a plural and with an article."""

    def __init__(self, book: Book, style: Style) -> None:
        self._theme, self._style = book.theme, style
        self._words = {name: getattr(book.theme, name) for name in _OTHER_WORDS}
        self._words |= {"major": _MAJOR_UNITS[style.currency.code], "minor": style.currency.minor}
        self._words["unit"] = book.theme.unit or style.currency.minor
        entities = {name: Entity(key=getattr(book.theme, name)) for name in _NOUNS} | {"holder": book.holder}
        for name, entity in entities.items():
            one = english.with_article(entity.noun)
            self._words |= {name: entity.noun, f"{name}_s": entity.nouns, f"a_{name}": one}
            self._words[f"A_{name}"] = english.sentence(one)
            self._words[f"{name.capitalize()}_s"] = english.sentence(entity.nouns)

    def __call__(self, phrase: str, **more: object) -> str:
        return phrase.format_map(self._words | more if more else self._words)

    def amount(self, amount: int) -> str:
        unit = self._theme.unit.removesuffix("s") if amount == 1 else self._theme.unit
        return f"{amount:,} {unit}" if unit else english.say_money(amount, self._style.currency.sign)

    def day(self, days: int) -> str:
        day, month_first = self._style.today + timedelta(days), self._style.currency.sign == "$"
        return f"{english.day_and_month(day, month_first)}{',' * month_first} {day.year}"
