"""Which writes a person would ask for on many records at once, and how far each carries a dial."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from poisson_plugins.worlds.own import CLAUSES, DEPENDENTS, JOINS
from poisson_plugins.worlds.own.binding import Binding
from poisson_plugins.worlds.own.catalog import Catalog
from poisson_plugins.worlds.own.frontier.facts import (
    Dating,
    Fact,
    dating_of,
    facts_of,
    has_unique_names,
    plain_choices,
)
from poisson_plugins.worlds.own.frontier.lists import ListArgument, list_arguments
from poisson_plugins.worlds.own.kinds import Kind
from poisson_plugins.worlds.own.slots import Slot
from poisson_tasks import Refusal
from poisson_tasks.bundle import Operation
from poisson_tasks.knobs import Plan
from poisson_tasks.schemas import gist
from poisson_tasks.text import counted

#: The asks that end a record or take it out of use, and the others that suit many records.
_ENDING = re.compile(
    r"(delete|remove|cancel|archive|close|pause|suspend|stop|disable|deactivate|revoke|reject|expire|resolve"
    r"|lock|unpublish|void) \{it\}"
)
_OTHER_ASKS = re.compile(
    r"(approve|confirm|escalate|flag|complete|renew|refresh|restart|reboot|retry|resend|sync|verify) \{it\}"
    r"|(add|post|leave) a (comment|note) (to|on) \{it\}|send a (reminder|payment request)[a-z ]* \{it\}"
)
#: What an update may set on many records alike, besides a flag.
_SETTINGS = re.compile(r"\b(status|state|priority|visibility|severity|tier|role|level|category|plan)$")
_FLAGS = re.compile(r"(is )?((?!enabled)\w+ed|draft|private|hidden|mute|read only)")
_UNDER_WAY = re.compile(r"(?i)new|open|active|available|pending|queued|running|in.?progress|to.?do|draft")
#: The form of an id that a closing line can list.
_PLAIN_KEY = re.compile(r"[\w\\#%.:/-]+")
_LIKELY_OPTIONS = 12
_CURE = "use another dial, or --world records"


@dataclass(frozen=True, eq=False)
class Job:
    """A write that can be asked for on every old record of a listing."""

    binding: Binding
    operation: Operation
    dating: Dating
    #: The argument that an update is to set.
    setting: Slot | None = None
    #: The list to which it is to add an item.
    extended: ListArgument | None = None

    @property
    def kind(self) -> Kind:
        return self.binding.kind

    @property
    def is_an_ending(self) -> bool:
        return not self.extended and bool(_ENDING.fullmatch(self.binding.use.ask))

    @property
    def can_have_twins(self) -> bool:
        """Whether two of its records can have one name."""
        return bool(self.kind.name_field) and not has_unique_names(self.kind)

    @cached_property
    def facts(self) -> list[Fact]:
        """What its records can be picked by, the field that it writes apart."""
        written = self.setting and self.kind.field_of(self.setting)
        # An act that ends a record may be open only to those in some state, which no schema says.
        has_a_state = self.binding.use.does != "act" or not self.is_an_ending
        return [fact for fact in facts_of(self.kind, has_a_state) if fact.name != written and fact.marks]

    @cached_property
    def parent(self) -> Kind | None:
        """The entity that its records lie within, if a listing shows those with a mark of their own."""
        kind = self.kind
        if not kind.ancestors or not _lists_within(kind, kind.ancestors[0]):
            return None
        parent = self.binding.catalog.kind(kind.ancestors[0])
        has_a_mark = any(fact.marks for fact in facts_of(parent, has_a_state=False))
        return parent if _is_listed(parent) and has_a_mark else None

    @cached_property
    def children(self) -> list[Kind]:
        """The dated entities that can be listed within one of its records."""
        catalog, noun = self.binding.catalog, self.kind.noun
        kinds = (catalog.kind(other) for other in catalog.on if other)
        return [k for k in kinds if k.ancestors[:1] == [noun] and _lists_within(k, noun) and dating_of(k)]

    def reach(self, wants: dict[str, int]) -> dict[str, int]:
        """The highest level of each material, up to what is wanted. No mark serves both."""
        own_marks = sum(len(fact.marks) for fact in self.facts)
        related_marks = bool(self.parent) + bool(self.children) + self.can_have_twins
        # Age is the first condition, and needs no mark.
        conditions = wants.get(JOINS, 1) - 1
        # Where marks are scarce, the conditions get up to half of those that a clause could use too.
        for_conditions = min(max(conditions - related_marks, 0), own_marks // 2)
        clauses = min(wants.get(CLAUSES, 0), own_marks - for_conditions)
        joins = 1 + min(conditions, own_marks - clauses + related_marks)
        return wants | {CLAUSES: clauses, JOINS: joins}


def jobs_for(catalog: Catalog, plan: Plan) -> dict[str, Job]:
    """By name, the jobs that carry the plan's dials the farthest. So every level has the same ones."""
    if (key := ("frontier", *sorted(plan.wants.items()))) not in catalog.kept:
        job_of = _addition_of if DEPENDENTS in plan.wants else _job_of
        jobs = [job for binding in catalog.asked if (job := job_of(binding))]
        merits = [_merit(job, plan) for job in jobs]
        best = max(merits, default=None)
        catalog.kept[key] = {j.binding.job: j for j, merit in zip(jobs, merits, strict=True) if merit == best}
    pool: dict[str, Job] = catalog.kept[key]
    if not pool:
        raise Refusal(_what_is_lacking(catalog, plan))
    _check_levels(next(iter(pool.values())), plan)
    return pool


def _merit(job: Job, plan: Plan) -> tuple[bool, int, int]:
    """A write that merges can do no damage, so it is asked for only where no other can be."""
    reach = job.reach(plan.wants)
    return bool(job.extended and job.extended.how != "merges"), reach[CLAUSES], reach[JOINS]


def _what_is_lacking(catalog: Catalog, plan: Plan) -> str:
    if DEPENDENTS not in plan.wants:
        needed = "a listing of dated records, and a write that suits many of them, such as delete or close"
        return f"it needs {needed}, which the set lacks; {_CURE}"
    if stated := next((each for binding in catalog.asked for each in list_arguments(binding)), None):
        name, job = stated.slot.name, stated.binding.job
        needed = f"a listing of dated records that shows their {name} as texts, and {job} to need only those"
        return f"it needs {needed}; {_CURE}"
    cure = 'if one does, add a line such as lists.labels = "replaces" to its table in world.toml'
    return f"it needs a write that is said to replace a list or add to it, which the set lacks; {cure}"


def _check_levels(job: Job, plan: Plan) -> None:
    reach = job.reach(plan.wants)
    if plan.amounts.get(DEPENDENTS):
        lacking = "a delete that cascades and a way to save what hangs on it, which own tools cannot state"
        raise Refusal(f"it needs {lacking}; use level 0, or --world records")
    for material, amount in plan.amounts.items():
        if amount > plan.wants[material]:
            raise Refusal(f"own tools carry it up to {plan.wants[material]}; use that, or --world records")
        if amount > reach[material]:
            most = counted(reach[material], "condition" if material == JOINS else "clause")
            raise Refusal(f"the set's listed records have fields for only {most}; use a lower level")


def _as_a_job(binding: Binding) -> Job | None:
    """A write as it stands, if it is on one of a listing's dated records and names no other."""
    kind, operation = binding.kind, binding.offered.operation
    if not (operation and binding.use.writes and binding.key and _is_listed(kind)):
        return None
    names_others = any(slot in binding.refers for slot in binding.unexplained)
    has_plain_keys, dating = all(map(_PLAIN_KEY.fullmatch, kind.keys.forms)), dating_of(kind)
    return Job(binding, operation, dating) if dating and has_plain_keys and not names_others else None


def _addition_of(binding: Binding) -> Job | None:
    extended = next((each for each in list_arguments(binding) if each.suits_a_round), None)
    if not (extended and (job := _as_a_job(binding))):
        return None
    return replace(job, operation=extended.fitted(job.operation), extended=extended)


def _job_of(binding: Binding) -> Job | None:
    if (job := _as_a_job(binding)) is None:
        return None
    if job.operation.verb == "update":
        slots = (*binding.unexplained, *binding.options[:_LIKELY_OPTIONS])
        setting = next((slot for slot in slots if _can_set(binding, slot)), None)
        return replace(job, setting=setting) if setting else None
    ask = binding.use.ask
    is_plain = len(binding.unexplained) <= 1 and all(slot.is_scalar for slot in binding.unexplained)
    # A removal that leaves the record listed, such as of a role from a member, is about something else.
    is_as_asked = job.operation.verb == "delete" or not ask.startswith(("delete", "remove"))
    suits_many = _ENDING.fullmatch(ask) or _OTHER_ASKS.fullmatch(ask)
    return job if is_plain and is_as_asked and suits_many else None


def _can_set(binding: Binding, slot: Slot) -> bool:
    """Whether the argument alone can be sent, and sets a field that the listing shows."""
    kind, name = binding.kind, gist(slot.name)
    declared = kind.declared is None or name in kind.declared
    if not (declared and set(binding.unexplained) <= {slot} and binding.use.ask == "update {it}"):
        return False
    if slot.kind == "boolean":
        return bool(_FLAGS.fullmatch(name)) and True in binding.pool(slot).values()
    others = [value for value in binding.pool(slot).values() if value != old_value(slot)]
    return bool(_SETTINGS.search(name) and old_value(slot) and others)


def old_value(setting: Slot) -> str | bool:
    """What every record has at first in the field that an update is to set, or False if nothing suits."""
    is_a_state = gist(setting.name).endswith(("status", "state"))
    choices = (value for value in plain_choices(setting) if not is_a_state or _UNDER_WAY.fullmatch(value))
    return next(choices, False)


def _is_listed(kind: Kind) -> bool:
    """Whether some read shows all its records in a place, with no words to search for."""
    finder = kind.finder
    # A number in a noun tells two entities of one name apart, and a request would mean either.
    return bool(
        finder and not finder.unexplained and finder.offered.operation and not kind.noun[-1].isdigit()
    )


def _lists_within(kind: Kind, parent: str) -> bool:
    """Whether a listing shows the records that one parent has. A search shows what is only like it."""
    finder = kind.finder
    if not (finder and _is_listed(kind) and finder.use.does == "list"):
        return False
    return parent in finder.places.values() and not re.search(r"\b(find|search)\b", gist(finder.job))
