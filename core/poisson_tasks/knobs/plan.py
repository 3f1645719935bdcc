"""What the dials of an arm ask of a world, before it lays the route."""

from dataclasses import dataclass, field
from typing import Final

#: What a dial can want of a world in `Plan.wants`, and a world can list in `supplies`.
MATERIALS: Final = {
    "chain": "a chain of calls, as long as `Plan.calls`",
    "clauses": "a handbook whose clauses decide the job",
    "condition": "a condition on the job, as many look-ups away as `Plan.amounts` says",
    "decoys": "tools that could be mistaken for the job's",
    "dependents": "writes that reach further than the record that they name",
    "hearsay": "a value that a third party gave, and writes that nobody asked for",
    "hops": "look-ups between the request and the record, as many as `Plan.hops`",
    "interlocks": "goals that share quotas and lock records",
    "joins": "a set of records that no single filter finds",
    "key": "a value that cannot be guessed",
    "number": "a number that tells its tools from lookalikes",
    "pathways": "a first step that several tools can take",
    "points": "points that the request leaves open, as many as `Plan.amounts` says",
    "question": "a question about some records, as many as `Plan.amounts` says",
    "reads": "harmless reads",
    "revisions": "later turns that revise the job, as many as `Plan.amounts` says",
    "shortfalls": "writes that succeed in part",
    "spare_arguments": "further arguments for the job's tools",
    "stages": "a ladder of stages, as long as `Plan.stages`",
    "subject": "a value that says which record the job is on",
    "width": "the same job on several records, as many as `Plan.records`",
    "writes": "writes that must not be made twice",
}


@dataclass(slots=True)
class Plan:
    """The route that the dials ask for, before the world lays it."""

    #: Whether no dial takes part, as in the arm `base`.
    is_base: bool = False
    #: The calls to the goal, over all records. None is the world's base task.
    calls: int | None = None
    #: How many separate chains share those calls. Every chain starts at the first stage.
    records: int = 1
    #: Whether the stages past the goal are on offer too. Otherwise there are `calls` stages.
    runway: bool = False
    #: How many stages a route with a runway has before its closing step. None is the world's own.
    stages: int | None = None
    #: The look-ups between what the user says and the record to act on. None is the world's own.
    hops: int | None = None
    #: The rows among which the record must be found, in a world that has a listing of its own.
    rows: int | None = None
    #: By material, how much of it this level asks for, where the world lays it as part of the job.
    amounts: dict[str, int] = field(default_factory=dict)
    #: The block's size, unless a dial fixes it.
    usual_block_size: int = 16
    fixed_block_size: int | None = None
    #: The most of each of the `MATERIALS` that any level will ask for. A world picks its scenario by
    #: this, so that all levels of a dial share one.
    wants: dict[str, int] = field(default_factory=dict)

    @property
    def block_size(self) -> int:
        """The most tools on offer; a world with fewer offers what it has."""
        return self.fixed_block_size or self.usual_block_size
