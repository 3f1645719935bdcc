"""Running a plan, or a team's cases, from a test suite. It is no plugin, so other tests never meet it."""

import os
from hashlib import sha256
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING

from poisson_tasks import cards, runs, serving
from poisson_tasks.cards.causes import Causes
from poisson_tasks.cards.transcripts import transcripts
from poisson_tasks.errors import Refusal, suggest
from poisson_tasks.knobs.worlds import case_world
from poisson_tasks.text import counted

if TYPE_CHECKING:
    from poisson_tasks.runs import RunFolder, Settings

#: pytest-xdist gives every worker of one session the same value.
_SESSION_VARIABLE = "PYTEST_XDIST_TESTRUNUID"
_MOST_CAUSES = 10


class _Played:
    """A plan that has been run once, or the error that kept it from running, which each test then gets."""

    def __init__(self, settings: "Settings", agent: object, context: object, key: str) -> None:
        self.error: Refusal | None = None
        try:
            player = (
                agent
                if isinstance(agent, runs.Player | None)
                else serving.python_player(agent, settings, context)
            )
            self.outcome = _run(runs.make_plan(settings, player=player), key)
        except Refusal as refusal:
            self.error = refusal
            return
        self.folder: RunFolder = self.outcome.folder
        self.card = cards.build_card(self.folder)
        #: By case, its scored episodes, how many of them passed, and why the others failed.
        self.cases: dict[str, tuple[list[bool], Causes]] = {}
        for episode, task, verdict in transcripts(self.folder):
            if task.case and verdict.scored:
                passes, causes = self.cases.setdefault(task.case, ([], Causes(self.folder.manifest.arms)))
                passes.append(verdict.label == "passed")
                if why := cards.cause_of(verdict, task, episode.turns):
                    causes.add(episode, verdict, why)


#: By settings and by the identities of an agent and its context, which are kept so that none is used again.
_played: dict[tuple[str, object, object], tuple[_Played, object, object]] = {}


def case_names(config: "Path | str | Settings" = "tasks.toml") -> list[str]:
    """The names of the cases that the settings name, to parametrize a test with. It calls no model."""
    settings = _settings(config)
    if (file := settings.cases_file()) is None:
        raise Refusal("the settings have no cases; name their file as cases under [own]")
    return list(case_world(name=settings.tasks.world).seeds(file))


def assert_passes(
    config: "Path | str | Settings" = "tasks.toml",
    *,
    case: str | None = None,
    fail_under: float | None = None,
    baseline: Path | str | None = None,
    agent: object = None,
    context: object = None,
) -> cards.Card:
    """Run the plan, once for all tests and under its cap, and fail with the card's causes unless it passes.

    Every episode must pass, or else the share `fail_under` of each level, or of the one `case`. With a
    `baseline`, a run's folder or a card's JSON file, it is the regression gate that must pass. An `agent`
    plays in place of the model: whatever `serving.python_player` takes with `context`, or a `runs.Player`.
    """
    __tracebackhide__ = True
    settings = _settings(config)
    if settings.variant:
        raise Refusal("the settings have variants, and a test runs one model; give it settings without them")
    if case is not None and case not in (names := case_names(settings)):
        raise Refusal(f"no case is called {case!r}; {suggest(case, names)}")
    if case is not None and baseline is not None:
        raise Refusal("a baseline gates all the cases at once, each by its name; drop case or baseline")
    if fail_under is not None and not 0 <= fail_under <= 1:
        raise Refusal(f"a rate is from 0 to 1, not {fail_under:g}")
    # The baseline is read first, so that a wrong path costs nothing.
    before = None if baseline is None else _card_at(Path(baseline))
    played = _played_once(settings, agent, context)
    if played.error:
        raise Refusal(str(played.error))
    outcome, card, causes = played.outcome, played.card, played.card.causes
    least = 1.0 if fail_under is None and before is None else fail_under
    faults = [] if outcome.complete else [f"the run is incomplete: {outcome.stopped or outcome.failure}"]
    if case is None:
        card = cards.compare(card, before) if before else card
        card = cards.gated(card, fail_under=least, fail_on_regression=before is not None)
        faults += [cards.tables.gate(gate) for gate in card.gates if not gate.passed]
    elif case not in played.cases:
        faults.append(f"no episode of {case!r} was scored")
    else:
        passes, causes = played.cases[case][0], played.cases[case][1].ranked()
        if sum(passes) / len(passes) < (least or 0):
            faults.append(f"{case!r} passed {sum(passes)} of {counted(len(passes), 'episode')}")
    if faults:
        lines = [f"  {cause.count} x {cause.label}: {cause.text}" for cause in causes[:_MOST_CAUSES]]
        lines += [
            f"Read one: poisson-tasks card {played.folder.path} --episode {c.example}" for c in causes[:1]
        ]
        raise AssertionError("\n".join([*faults, *lines]))
    return card


def _card_at(path: Path) -> cards.Card:
    return cards.read_card(path) if path.is_file() else cards.build_card(path)


def _played_once(settings: "Settings", agent: object, context: object) -> _Played:
    """The run of these settings, as their files now are."""
    files = [sha256(path.read_bytes()).hexdigest() for path in settings.inputs() if path.is_file()]
    key = f"{settings.path('.').resolve()} {settings.data()} {files}"
    # A name or a bound method is another object each time, and equal to the last.
    who, where = (each if isinstance(each, str | MethodType) else id(each) for each in (agent, context))
    if (key, who, where) not in _played:
        _played[key, who, where] = _Played(settings, agent, context, key), agent, context
    return _played[key, who, where][0]


def _settings(config: "Path | str | Settings") -> "Settings":
    return runs.load_settings(Path(config)) if isinstance(config, Path | str) else config


def _run(plan: "runs.Plan", key: str) -> "runs.Outcome":
    """A new run, since the model behind a name may have changed. Parallel workers share one, and its cap."""
    from filelock import FileLock

    from poisson_tasks.runs.checkup import check_reachable

    check_reachable(plan.player, offline=True)
    if not (session := os.environ.get(_SESSION_VARIABLE)):
        return runs.run(plan, again=True)
    name = f"test-{sha256(f'{session} {key} {plan.manifest}'.encode()).hexdigest()[:12]}"
    with FileLock(plan.settings.runs_folder() / f".{name}.lock"):
        return runs.run(plan, name)
