"""The tools of a many-record job. Their descriptions state every rule that the answer depends on."""

from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.casework import descriptions
from poisson_plugins.worlds.casework.dependents import LAYERS, LISTS
from poisson_plugins.worlds.casework.job import Job
from poisson_plugins.worlds.casework.tables import Tables
from poisson_plugins.worlds.casework.words import Words
from poisson_plugins.worlds.jobs.api import ToolKey
from poisson_plugins.worlds.jobs.english import sentence
from poisson_plugins.worlds.records.listings import Listings
from poisson_plugins.worlds.records.style import Style
from poisson_tasks.bundle import (
    ROUTE,
    Effect,
    Filter,
    Guard,
    Limit,
    Operation,
    Paging,
    Place,
    Schema,
    Tool,
    Transfer,
)

HANDBOOK = "handbook section"
_MOST_HITS = 8
#: What a listing leaves to a get.
_DETAILS = {"case": tuple(LISTS), "reminder": ("details", *LAYERS)}


class Tools:
    """Makes the job's tools, and keeps them in `made` by their table and verb."""

    def __init__(self, job: Job, tables: Tables, words: Words, style: Style, listings: Listings) -> None:
        self._job, self._layouts, self._words = job, tables.layouts, words
        self._style, self._listings = style, listings
        self.made: dict[ToolKey, Tool] = {}
        self.amount = style.field_name("amount", self._layouts["case"].entity.fields["given"])
        if job.book.theme.unit:
            self.amount = job.book.theme.unit
        self.locks = self._lock() if job.schedule else ()
        self._give()
        self.add_list("case")
        self.add_list("holder", words(descriptions.MERGED) if "entry" in self._layouts else "")
        if "entry" in self._layouts:
            self._feed()
        if job.schedule:
            self.add_list("budget")
            self.add_list("batch")
            self._close()
        if "channel" in self._layouts:
            names = self._layouts["channel"].names
            self.add_get(
                "channel", words(descriptions.CHANNEL, at_once=names["at_once"], remaining=names["remaining"])
            )

    def add_handbook(self) -> None:
        """Offer the search of the handbook. It has no second page, so the handbook cannot be read through."""
        answer = {"sections": "$result", self._style.name("total_matches"): "$total"}
        filters, paging = {"query": Filter("text", "has")}, Paging("page", "", _MOST_HITS)
        operation = Operation("list", HANDBOOK, filters=filters, paging=paging, answer=answer)
        says = f"Search the handbook, for the first {_MOST_HITS} sections that have every word of the query."
        name, properties = (
            self._style.joined("search handbook"),
            {"query": {"type": "string", "minLength": 2}},
        )
        self._add(("handbook", "list"), name, says, properties, ["query"], operation)

    def _add(
        self,
        key: ToolKey,
        name: str,
        says: str,
        properties: dict[str, Schema],
        required: list[str],
        operation: Operation,
    ) -> None:
        needed = {"required": required} if required else {}
        parameters = {"type": "object", "properties": properties, **needed, "additionalProperties": False}
        writes = operation.verb not in ("list", "get")
        self.made[key] = Tool(
            name, says.strip(), parameters, writes, operation.verb, ROUTE, operation=operation
        )

    def on_one(
        self,
        table: str,
        verb: str,
        says: str,
        properties: dict[str, Schema],
        required: list[str],
        **fields: Any,
    ) -> None:
        """A tool that names one record. Any verb but the plain ones is an act."""
        layout = self._layouts[table]
        noun = layout.entity.noun
        plain: Any = verb if verb in ("get", "update", "delete") else "act"
        name = self._style.tool_name(
            *(("issue", self._words("{remedy}")) if verb == "give" else (verb, noun))
        )
        properties = {layout.key: self._style.key_schema() | {"description": f"The {noun}'s id"}} | properties
        operation = Operation(plain, noun, layout.key, **fields)
        self._add((table, verb), name, says, properties, [layout.key, *required], operation)

    def add_list(self, table: str, more: str = "") -> None:
        """A listing. That of records which are `on` another lists only those of one."""
        layout = self._layouts[table]
        properties, operation = self._listings.plain(layout.entity)
        assert operation.paging
        nouns, required, size = layout.entity.nouns, [], operation.paging.size
        if holder := layout.names.get("on"):
            nouns = f"the {nouns} of one {layout.entity.fields['on'].ref.replace('_', ' ')}"
            properties, required = {holder: self._style.key_schema()} | properties, [holder]
            operation = replace(operation, scope={holder: (holder,)})
        says = f"List {nouns}, {size} at a time. {more}".strip()
        # Under a schedule, one has to know the channels in order to plan.
        details = (*_DETAILS.get(table, ()), *(() if self._job.schedule else ("channel",)))
        if hidden := [name for name in details if name in layout.names]:
            shows = (layout.key, *(shown for name, shown in layout.names.items() if name not in hidden))
            says, operation = f"{says} It shows only the main fields.", replace(operation, shows=shows)
        name = self._style.tool_name("list", layout.entity.nouns)
        self._add((table, "list"), name, says, properties, required, operation)

    def add_get(self, table: str, more: str = "") -> None:
        self.on_one(table, "get", f"Get one {self._layouts[table].entity.noun} by its id. {more}", {}, [])

    def _place(self, table: str, name: str, *via: tuple[str, str]) -> Place:
        """The field `name` of `table`, reached by each of the references `via`, given with its own table."""
        return Place(self._layouts[table].names[name], tuple(self._layouts[t].names[n] for t, n in via))

    def _lock(self) -> tuple[Guard, ...]:
        place, says = (
            self._place("batch", "status", ("case", "batch")),
            "the {case} is locked: its {batch} is closed",
        )
        return (Guard(place.field, (self._style.choice("open"),), self._words(says), place.via),)

    def _give(self) -> None:
        says = (
            "Issue {a_remedy} on {a_case}. It is added to the {case}'s running total, and cannot be undone."
        )
        limits, queue = [], None
        if "channel" in self._layouts:
            says += (
                " It goes by {a_channel}, on that one's terms. The answer is the {case} as it then stands."
            )
            terms = {
                name: self._place("channel", name, ("case", "channel"))
                for name in self._layouts["channel"].names
            }
            limits += [Limit(terms["at_once"]), Limit(terms["remaining"], is_used_up=True)]
            queue = terms["queues"], self._place("case", "queued")
        if self._job.schedule:
            says += " It is taken from the balance of the {case}'s {budget}, and refused if that is too low."
            balance = self._place("budget", "balance", ("case", "budget"))
            limits.append(Limit(balance, True, self._words("the {budget}'s balance is too low")))
        guards, sets = self.locks, {}
        if self._job.schedule and self._job.schedule.settles:
            says += " It settles the {case}, and one that is settled takes no other."
            guards += (Guard("settled", (False,), self._words("the {case} is settled")),)
            sets = {"settled": True}
        transfer = Transfer(self.amount, self._place("case", "given"), tuple(limits), queue=queue)
        schema = {self.amount: self._style.schema(self._layouts["case"].entity.fields["given"])}
        self.on_one(
            "case",
            "give",
            self._words(says),
            schema,
            [self.amount],
            sets=sets,
            guards=guards,
            transfer=transfer,
        )

    def _feed(self) -> None:
        words, choice = self._words, self._style.choice
        theme, days = self._job.book.theme, self._job.book.repeat_days
        fixed = {unit: worth for unit, worth in theme.units.items() if unit not in theme.varying_units}
        worths = [f"{words(unit)}, {words.amount(worth)} each" for unit, worth in fixed.items()]
        self.add_list("rate", descriptions.RATES)
        self.add_list("entry", words(descriptions.ENTRIES, units="; ".join(worths), days=days))
        actions = {sentence(name): f'"{choice(name)}"' for name in ("amend", "move", "undo")}
        self.add_list(
            "correction", words(descriptions.CORRECTIONS, reverse=f'"{choice("reverse")}"', **actions)
        )

    def _close(self) -> None:
        choice, status, budget = (
            self._style.choice,
            self._layouts["batch"].names["status"],
            ("batch", "budget"),
        )
        reserve = self._place("batch", "reserve")
        balance, covered = self._place("budget", "balance", budget), ("batch", "covers")
        self.on_one(
            *("batch", "close", self._words(descriptions.CLOSE), {}, []),
            sets={status: choice("closed")},
            guards=(Guard(status, (choice("open"),), self._words("the {batch} is closed already")),),
            transfer=Transfer(reserve, balance, ceiling=reserve),
            effects=(Effect(self._place("batch", "status", covered), choice("closed")),),
        )
