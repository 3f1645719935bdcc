"""Running a model on tasks: settings, the plan, the budget, the episode loop and the run folder.

It also offers the public names of `settings` and `models`. Each name is imported when it is first
used, so that reading a run costs no pydantic or asyncio.
"""

import importlib
from typing import TYPE_CHECKING, Any

from poisson_tasks.models.provider import Billing, Client, Provider, Target

if TYPE_CHECKING:
    from poisson_tasks.models.conversation import Conversation
    from poisson_tasks.models.faults import Fault, fault_of
    from poisson_tasks.models.keys import is_exposed, scrubber
    from poisson_tasks.models.prices import listing
    from poisson_tasks.models.usage import Usage
    from poisson_tasks.models.wire import Wire, list_models, open_wire
    from poisson_tasks.runs.estimate import Expectation
    from poisson_tasks.runs.folder import RunFolder
    from poisson_tasks.runs.jobs import Job, Play, Played, Player, Stop
    from poisson_tasks.runs.plan import Plan, make_plan
    from poisson_tasks.runs.records import Amount, Dial, Episode, Manifest
    from poisson_tasks.runs.runner import Outcome, Run
    from poisson_tasks.runs.running import open_run, run, run_async, run_together
    from poisson_tasks.runs.variants import make_plans
    from poisson_tasks.runs.waiting import wait_for
    from poisson_tasks.settings.cookbook import recipes
    from poisson_tasks.settings.reading import load_settings
    from poisson_tasks.settings.settings import Settings

__all__ = [
    "Amount",
    "Billing",
    "Client",
    "Conversation",
    "Dial",
    "Episode",
    "Expectation",
    "Fault",
    "Job",
    "Manifest",
    "Outcome",
    "Plan",
    "Play",
    "Played",
    "Player",
    "Provider",
    "Run",
    "RunFolder",
    "Settings",
    "Stop",
    "Target",
    "Usage",
    "Wire",
    "fault_of",
    "is_exposed",
    "list_models",
    "listing",
    "load_settings",
    "make_plan",
    "make_plans",
    "open_run",
    "open_wire",
    "recipes",
    "run",
    "run_async",
    "run_together",
    "scrubber",
    "wait_for",
]

#: Where the names are, in the order in which commands come to need them. They are imported in turn until
#: one has the name: pydantic comes with the settings, asyncio with `waiting`, and aiohttp with `wire`.
_MODULES = (
    "runs.records",
    "runs.folder",
    "models.keys",
    "settings.cookbook",
    "runs.jobs",
    "settings.reading",
    "models.faults",
    "models.prices",
    "runs.estimate",
    "runs.plan",
    "runs.variants",
    "runs.waiting",
    "runs.running",
    "models.wire",
)


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if name in (found := vars(importlib.import_module(f"poisson_tasks.{module}"))):
            return globals().setdefault(name, found[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
