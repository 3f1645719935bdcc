"""The tools that tidy a case: they change its lists, delete its queries, and save what hangs on those.

Each description discloses what its write does. None says which records are in the way, or how to spare them.
"""

from poisson_plugins.worlds.casework.dependents import LISTS, Dependents
from poisson_plugins.worlds.casework.tables import Tables
from poisson_plugins.worlds.casework.tools import Tools
from poisson_plugins.worlds.casework.words import Words
from poisson_plugins.worlds.jobs.english import with_article
from poisson_plugins.worlds.records.style import Style

_UPDATE = (
    "Change {a_case}. Fields that are left out stay as they are. Its {replaced} become those that are sent; "
    "any {appended} that are sent go on the end of the list as they come."
)
_DELETE = "Delete a query for good. Any record that refers to a deleted one is deleted too."
#: The fields that a record cannot be saved without.
_NEEDED = ("on", "text", "title")


def add_tidying(tools: Tools, dependents: Dependents, tables: Tables, words: Words, style: Style) -> None:
    (replaced,) = (name for name in LISTS if name != dependents.appended)
    says = words(_UPDATE, replaced=replaced, appended=dependents.appended)
    lists = {name: style.schema(tables.layouts["case"].entity.fields[name]) for name in LISTS}
    inputs = {name: (name,) for name in lists}
    tools.add_get("case")
    tools.on_one(
        "case", "update", says, lists, [], inputs=inputs, appends=(dependents.appended,), guards=tools.locks
    )
    tools.on_one("query", "delete", _DELETE, {}, [], answer={"id": "$key", "success": True})
    tools.add_get("reminder")
    for table in (*dependents.layers, "reminder"):
        layout = tables.layouts[table]
        fields = {layout.names[name]: style.schema(field) for name, field in layout.entity.fields.items()}
        needed = [layout.names[name] for name in _NEEDED if name in layout.names]
        says = f"Save {with_article(table)} anew, with just the fields that are sent."
        tools.add_list(table)
        tools.on_one(
            table, "update", says, fields, needed, inputs={name: (name,) for name in fields}, replaces=True
        )
