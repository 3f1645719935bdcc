"""The book as the store holds it: each table's fields, under the theme's words and in the API's style."""

from functools import cache

from msgspec.structs import replace

from poisson_plugins.worlds.casework.book import REGIONS, Book
from poisson_plugins.worlds.casework.dependents import LAYERS, LISTS, PARENTS, above
from poisson_plugins.worlds.casework.words import Words
from poisson_plugins.worlds.jobs.domain import Entity, Field
from poisson_plugins.worlds.records.style import Style
from poisson_plugins.worlds.records.tables import DrawnLayout, give_keys
from poisson_tasks import bundle
from poisson_tasks.draws import Draws

# Only the kind of these fields matters, since the book has their values.
_MONEY, _COUNT, _DAY, _TEXT = Field(money=(1, 1)), Field(number=(1, 1)), Field(date=(1, 1)), Field(code="#")
_CHOICE, _FLAG = Field(one_of=REGIONS), Field(flag=True)
_AMOUNTS = ("agreed", "actual", "given", "queued", "balance", "worth", "reserve", "at_once", "remaining")
_FIELDS = {
    **dict.fromkeys(("since", "date", "due", "starts"), _DAY),
    **dict.fromkeys(("band", "title", "text", "details"), _TEXT),
    **dict.fromkeys(("region", "kind", "action", "status"), _CHOICE),
    **{name: Field(tags=items) for name, items in LISTS.items()},
    "unit": _TEXT,
    "quantity": _COUNT,
    "queues": _FLAG,
    "settled": _FLAG,
}
#: The words for fields that do not go by their own names.
_SPELLINGS = {
    "agreed": "{agreed}",
    "actual": "{actual}",
    "given": "{given}",
    "at_once": "max at once",
    "since": "with us since",
    "queues": "overnight",
}
#: Fields that refer to a record of their own table, or of the layer above.
_OWN_KIND = ("merged_into", "undoes", "covers", "parent")


class Tables:
    """A layout for each table of the book, and the store's `entities`."""

    def __init__(self, book: Book, words: Words, style: Style, draws: Draws) -> None:
        self._book, self._words, self._style = book, words, style
        themed = ("case", "entry", "budget", "batch", "channel")
        self._keys = {name: name for name in book.tables} | {"holder": book.holder.key}
        self._keys |= {name: getattr(book.theme, name).replace(" ", "_") for name in themed}
        self.layouts = {name: self._layout(name) for name in book.tables}
        for name, rows in book.tables.items():
            give_keys(rows, self.layouts[name], draws)
        for entry in book.tables.get("entry", ()):
            entry.values["unit"] = words(entry.values["unit"])
        nouns = {key: key.replace("_", " ") for key in self._keys.values()}
        self.entities: dict[str, bundle.Entity] = {}
        for name, layout in self.layouts.items():
            table = layout.table(book.tables[name], nouns)
            # An item that is in a list twice is a fault here.
            bags: dict[str, bundle.Meaning] = {each: "bag" for each in LISTS if each in layout.names}
            self.entities[layout.entity.noun] = replace(table, meanings=table.meanings | bags)

    def _layout(self, table: str) -> DrawnLayout:
        book, style = self._book, self._style
        names = [name for name in book.tables[table][0].values if name != "name" and self._is_shown(name)]
        targets = {name: self._target(table, name) for name in names}
        fields = {name: self._field(table, name, targets[name]) for name in names}
        entity = (
            replace(book.holder, fields=fields)
            if table == "holder"
            else Entity(key=self._keys[table], fields=fields)
        )
        layout, spellings = DrawnLayout(entity, style), _SPELLINGS | {"parent": PARENTS.get(table, "")}
        for name, field in fields.items():
            is_plain_reference = targets[name] and name not in _OWN_KIND
            word = field.ref if is_plain_reference else self._words(spellings.get(name, name))
            unit = f"_{book.theme.unit}" if name in _AMOUNTS and book.theme.unit else ""
            layout.names[name] = style.field_name(word.replace(" ", "_") + unit, field)
        return layout

    def _is_shown(self, name: str) -> bool:
        """A field that only one part of the job has a use for is left out without that part."""
        needs = {"queued": "channel", "merged_into": "entry"}
        return name not in needs or needs[name] in self._book.tables

    def _target(self, table: str, name: str) -> str:
        """The table that a field refers to, if any."""
        if name == "on":
            return above(table)
        return table if name in _OWN_KIND else name if name in self._book.tables else ""

    def _field(self, table: str, name: str, target: str) -> Field:
        if target:
            return _reference(self._keys[target], table in (*LAYERS, "reminder"))
        if name in _AMOUNTS:
            return _COUNT if self._book.theme.unit else _MONEY
        return _FIELDS[name]


@cache
def _reference(key: str, cascades: bool) -> Field:
    return Field(ref=key, on_delete="cascade" if cascades else "refuse")
