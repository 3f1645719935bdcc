"""Solves a task of the records world through its tools, as a model would have to.

It is told what the request means: which kind of record, known by which values in plain terms, and what to do
to it. It is told no id, no tool's name and no format, and works those out from the tools' descriptions and
schemas.
"""

import json
import re
from datetime import date
from decimal import Decimal

from poisson_tasks.tasks import Environment
from tests.worlds.wishes import Described, Money

#: How the description of each kind of tool begins.
OPENINGS = {"update": "Change an? ", "create": "Create an? ", "delete": "Delete an? "}


def squeezed(text):
    return re.sub("[^a-z0-9]", "", str(text).lower())


def name_for(field, names):
    """Which of an API's names stands for a field."""
    spellings = [squeezed(field) + ending for ending in ("", "id", "cents", "pence")]
    return next((name for spelling in spellings for name in names if squeezed(name) == spelling), None)


class Stuck(Exception):
    pass


class Solver:
    def __init__(self, task):
        self._environment = Environment(task)
        functions = [tool.definition()["function"] for tool in task.tools]
        self._tools = [tool for tool in functions if "not on the live records" not in tool["description"]]
        self._extras = {
            name: json.loads(value) for name, value in re.findall(r"(?m)^- (\w+): (.*)", task.prompt)
        }
        self._found = {}

    def solve(self, wishes):
        try:
            for wish in wishes:
                self._grant(wish)
        except Stuck:
            pass
        return self._environment.verdict()

    def choose(self, described, records, matching):
        """The records to go on with. `matching(fields)` are those that have these fields' values."""
        found = matching(described.values)
        assert len(found) == 1, (described, found)
        return found

    def _grant(self, wish):
        opening = re.escape(wish.does.rstrip(".")) or OPENINGS[wish.verb] + re.escape(wish.record.noun)
        tool = self._tool(opening + r"(\.| for good)", wish.record.noun)
        outer = tool["parameters"]["properties"]
        wrapper = next((name for name, schema in outer.items() if schema["type"] == "object"), None)
        properties = outer[wrapper]["properties"] if wrapper else outer
        bodies = [{}]
        for field, value in wish.values.items():
            name = name_for(field, properties)
            written = (
                self._ids(value) if isinstance(value, Described) else [self._written(value, properties[name])]
            )
            bodies = [body | {name: each} for body in bodies for each in written]
        for body in bodies:
            arguments = ({wrapper: body} if wrapper else body) | self._extras
            if wish.verb == "create":
                self._create(tool, arguments, wish.record)
            for id in self._ids(wish.record) if wish.verb != "create" else ():
                self._call(tool, {tool["parameters"]["required"][0]: id} | arguments)

    def _create(self, tool, arguments, record):
        while (answer := self._call(tool, arguments)) is None:
            self._found.pop(record, None)
            if existing := self._matching(record, self._list(record), record.values):
                self._found[record] = existing[-1:]
                return
        self._found[record] = [next((inner for inner in answer.values() if isinstance(inner, dict)), answer)]

    def _tool(self, opening, noun):
        fitting = [tool for tool in self._tools if re.match(opening, tool["description"])]
        named = [tool for tool in fitting if squeezed(noun) in squeezed(tool["name"])]
        (tool,) = fitting if len(fitting) == 1 else named
        return tool

    def _call(self, tool, arguments):
        """The answer, or None after a time-out."""
        while "unavailable" in (text := self._environment.call(tool["name"], arguments)):
            if not self._environment.failed:
                break
        if "timed out" in text and self._environment.failed:
            return None
        if self._environment.failed:
            raise Stuck(text)
        return json.loads(text)

    def _ids(self, described):
        if described.id is not None:
            return [described.id]
        if described.holder:
            return [record[name_for(described.field, record)] for record in self._records(described.holder)]
        return [next(iter(record.values())) for record in self._records(described)]

    def _records(self, described):
        if described not in self._found:
            records = self._list(described)
            chosen = self.choose(
                described, records, lambda values: self._matching(described, records, values)
            )
            self._found[described] = chosen
        return self._found[described]

    def _list(self, described):
        tool = self._tool(f"List {re.escape(described.nouns)},", "")
        *_, (place, schema), (size, _) = tool["parameters"]["properties"].items()
        records, arguments = [], {size: 50}
        while True:
            page = self._call(tool, arguments)
            items, *paging = page.values()
            records += items
            if schema["type"] == "string":
                following = paging[0]
            elif "skip" in schema["description"]:
                following = paging[1] and len(records)
            else:
                following = paging[0] < paging[1] and paging[0] + 1
            if not following:
                return records
            arguments[place] = following

    def _matching(self, described, records, values):
        def has(record, field, value):
            held = record.get(name_for(field, record))
            if isinstance(value, Described):
                return held in self._ids(value)
            if isinstance(value, date):
                return sorted(squeezed(held)) == sorted(f"{value:%Y%m%d}") and held == _dated(
                    value, _form_of(held)
                )
            if isinstance(value, Money):
                in_minor_units = squeezed(name_for(field, record)) != squeezed(field)
                return held is not None and Decimal(str(held)) * (1 if in_minor_units else 100) == value
            return value(held) if callable(value) else squeezed(held) == squeezed(value)

        return [record for record in records if all(has(record, *pair) for pair in values.items())]

    def _written(self, value, schema):
        said = schema.get("description", "")
        if isinstance(value, date):
            return _dated(value, said)
        if isinstance(value, Money):
            if re.match("In (cents|pence)", said):
                return int(value)
            return f"{value / 100:.2f}" if schema["type"] == "string" else float(value / 100)
        if isinstance(value, list):
            return [self._written(item, schema["items"]) for item in value]
        return next((each for each in schema.get("enum", ()) if squeezed(each) == squeezed(value)), value)


def _dated(day, form):
    return form.replace("YYYY", f"{day:%Y}").replace("MM", f"{day:%m}").replace("DD", f"{day:%d}")


def _form_of(text):
    """The form of a date in an answer, as a reader would tell it."""
    if "." in text:
        return "DD.MM.YYYY"
    return "MM/DD/YYYY" if text[2] == "/" else "YYYY{0}MM{0}DD".format(text[4] * (len(text) == 10))
