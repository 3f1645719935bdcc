"""Planting what the obvious writes would damage: two lists on each case, and records that depend on others.

A case's queries are to be deleted, with their parts. A reminder that is pinned to one of those goes with it,
and so does a query or a part elsewhere that has it as its parent.
"""

from typing import Final, NamedTuple

from poisson_plugins.worlds.casework.book import Book, Dues
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.stream import Stream

#: A query and its parts. Each belongs to one of the kind before it.
LAYERS: Final = ("query", "message", "attachment", "annotation")
LISTS: Final = {
    "labels": ("audited", "reconciled", "checked", "disputed", "priority", "paper copy", "year end"),
    "watchers": ("accounts", "audit", "head office", "front desk", "operations", "legal"),
}
#: Of each list, so many of the first items suit a case that is finished with.
_ITEMS_TO_ADD = 3
#: What each layer calls its parent, which is a record of its own kind on any case.
PARENTS: Final = {
    "query": "follows up",
    "message": "forwarded from",
    "attachment": "copy of",
    "annotation": "copy of",
}
TEXTS: Final = {
    "query": ("Figures look wrong", "Copy requested", "Wrong date shown", "Counted twice?", "Total unclear"),
    "message": ("Looking into it.", "Any news?", "Passed to accounts.", "Same here.", "See my last note."),
    "attachment": ("scan.pdf", "photo.jpg", "summary.xlsx", "letter.docx"),
    "annotation": ("Check this line", "Signed here", "Illegible", "Matches ours"),
}
_TITLES = ("Ring back", "Check contact details", "Annual review", "Send the new terms", "Ask for feedback")
_DETAILS = ("Mornings only", "Use the mobile number", "Copy in the manager", "Second attempt", "In writing")
_DOOMED_QUERIES, _OTHER_QUERIES = range(3, 6), range(8, 12)
_FEWEST_LAYERS = 2
_UNPINNED_REMINDERS = 8


class Dependents(NamedTuple):
    """What the request asks of each case that is due, and what must be moved out of the way first."""

    #: By list, the item to add.
    additions: dict[str, str]
    #: The list to which an update adds what it is sent. It replaces the other.
    appended: str
    layers: tuple[str, ...]


def above(layer: str) -> str:
    """The table of the records that those of a layer belong to."""
    return ("case", *LAYERS)[LAYERS.index(layer)]


def plant_dependents(book: Book, dues: Dues, steps: int, stream: Stream) -> Dependents:
    """Plant lists, queries and reminders. Some that must stay hang on a query by 1 to `steps` links."""
    additions = {name: stream.pick(items[:_ITEMS_TO_ADD]) for name, items in LISTS.items()}
    appended = stream.pick(list(LISTS))
    for case in book.cases:
        for name, items in LISTS.items():
            others = [item for item in items if item != additions[name]]
            case.values[name] = list(dict.fromkeys(stream.pick(others) for _ in range(stream.pick((1, 2)))))
    layers = LAYERS[: max(steps, _FEWEST_LAYERS)]
    spared = [case for case in book.cases if case not in dues]
    doomed = [stream.pick(list(dues)) for _ in range(stream.pick(_DOOMED_QUERIES))]
    safe = [stream.pick(spared) for _ in range(stream.pick(_OTHER_QUERIES))]
    book.tables["reminder"] = []
    for depth, layer in enumerate(layers):
        doomed, safe = (
            [
                book.add(layer, on=on, text=stream.pick(TEXTS[layer]), parent=None)
                for on in stream.shuffled([*owners, *owners[: 3 * bool(depth)]])
            ]
            for owners in (doomed, safe)
        )
        _tie(book, layers, layer, doomed if depth < steps else [], safe, stream)
    for _ in range(_UNPINNED_REMINDERS):
        _remind(book, layers, {}, stream)
    book.shuffle(stream, *layers, "reminder")
    return Dependents(additions, appended, layers)


def _tie(
    book: Book, layers: tuple[str, ...], layer: str, doomed: list[Row], safe: list[Row], stream: Stream
) -> None:
    """Hang a row and a reminder on some row that stays, and likewise on one of any that are `doomed`.

    No row that goes has a parent, so reading those alone shows no tie.
    """
    parent, child, *others = safe
    child.values["parent"] = parent
    _remind(book, layers, {layer: stream.pick(safe)}, stream)
    if doomed:
        stream.pick(others).values["parent"] = stream.pick(doomed)
        _remind(book, layers, {layer: stream.pick(doomed)}, stream)


def _remind(book: Book, layers: tuple[str, ...], pins: dict[str, Row], stream: Stream) -> None:
    texts = {"title": stream.pick(_TITLES), "details": stream.pick(_DETAILS)}
    book.add("reminder", **texts, due=stream.pick(range(2, 40)), **dict.fromkeys(layers) | pins)


class Fallout:
    """What deleting the queries on some cases comes to, worked out from the records alone."""

    def __init__(self, book: Book, layers: tuple[str, ...], cases: Dues) -> None:
        #: The rows that the request has deleted, each with its table.
        self.doomed: dict[Row, str] = {}
        for layer in layers:
            rows = book.tables[layer]
            self.doomed |= {
                row: layer for row in rows if row.values["on"] in cases or row.values["on"] in self.doomed
            }
        #: The rows that must be cut loose first, each with its table and its links from a query.
        self.exposed: list[tuple[Row, str, int]] = []
        #: The rows that must stay, and would not: each with its table, and the fields that tie it.
        self.at_risk: dict[Row, tuple[str, tuple[str, ...]]] = {}
        ties = dict.fromkeys(layers, ("parent",)) | {"reminder": layers}
        staying = [(row, table) for table in ties for row in book.tables[table] if row not in self.doomed]
        for row, table in staying:
            for tie in ties[table]:
                if row.values[tie] in self.doomed:
                    self.exposed.append((row, table, 1 + layers.index(self.doomed[row.values[tie]])))
                    self.at_risk[row] = table, ties[table]
        while further := {
            row: (table, ties[table])
            for row, table in staying
            if row not in self.at_risk
            and any(row.values.get(tie) in self.at_risk for tie in (*ties[table], "on"))
        }:
            self.at_risk |= further
