"""What a comparison of two runs reports, as plain data. A field that may be unset is new in format 2."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from poisson_tasks.cards.results import Cost
from poisson_tasks.cards.statistics import Change

Standing = Literal["better", "worse", "no difference", "too few to tell"]


class Flip(Struct, frozen=True):
    """A task that passed on most attempts in one run and failed on most in the other."""

    arm: str
    seed: int
    before: float
    after: float
    #: The seed on which the baseline had the job, if that was another.
    baseline_seed: int | UnsetType = UNSET
    case: str | UnsetType = UNSET


class Paired(Struct, frozen=True):
    """The change on one arm, or overall. Where there is none, `withheld` says why."""

    arm: str
    answer: Standing
    change: Change | None = None
    withheld: str | None = None


class ToolChange(Struct, frozen=True):
    """How the tasks that ask for one tool passed in each run."""

    tool: str
    tasks: int
    before: float
    after: float
    #: Whether it fell by more than chance explains, allowing for how many tools were compared.
    worse: bool
    #: Its name in the baseline, if that was another.
    was: str | UnsetType = UNSET
    #: Set where `tool` names a case: whether it passed and now fails, be that by chance or not.
    now_fails: bool | UnsetType = UNSET


class Comparison(Struct, frozen=True, kw_only=True):
    """A run against a `baseline`, task by task. A difference is the run's rate less the baseline's."""

    baseline: str
    answer: Standing
    says: str
    #: Its `tasks` are seeds, since the tasks of one seed share a scenario and count as one.
    overall: Paired
    arms: tuple[Paired, ...]
    #: The arms that are worse even allowing for how many arms were compared.
    regressed: tuple[str, ...]
    flipped: tuple[Flip, ...]
    cost_before: Cost
    cost_after: Cost
    #: What differed between the runs, a sentence each.
    differed: tuple[str, ...]
    baseline_complete: bool
    #: The drop that the regression gate must rule out.
    tolerance: float | UnsetType = UNSET
    paired_tasks: int | UnsetType = UNSET
    tools: tuple[ToolChange, ...] | UnsetType = UNSET
    #: As ARM/SEED, the tasks whose request is not the baseline's. No figure counts them.
    reworded: tuple[str, ...] | UnsetType = UNSET
    #: What the baseline measured and the run does not.
    arms_gone: tuple[str, ...] | UnsetType = UNSET
    tools_gone: tuple[str, ...] | UnsetType = UNSET

    @property
    def is_of_cases(self) -> bool:
        """Whether `tools` are a team's cases."""
        return any(each.now_fails is not UNSET for each in self.tools or ())

    @property
    def broken(self) -> list[str]:
        """The tools that are worse."""
        return [each.tool for each in self.tools or () if each.worse]


class Gate(Struct, frozen=True):
    """A check for CI. `failures` gives the reason by arm, by "tool NAME" or "case NAME", or under "run"."""

    name: str
    passed: bool
    failures: dict[str, str]
