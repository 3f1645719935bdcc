"""From a run's records to its card, in one pass that holds counts and never transcripts."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec import UNSET

from poisson_tasks.bundle import Bundle
from poisson_tasks.cards.card import Card
from poisson_tasks.cards.causes import Causes, cause_of
from poisson_tasks.cards.dials import dial_costs, read_contrast
from poisson_tasks.cards.levels import BILLION, Level, Tally
from poisson_tasks.cards.retries import Retries
from poisson_tasks.cards.statistics import rounded
from poisson_tasks.cards.tools import ToolTally
from poisson_tasks.cards.transcripts import transcripts
from poisson_tasks.engine import Verdict
from poisson_tasks.engine.verdict import LEFT_IN_THE_TEXT
from poisson_tasks.errors import Refusal
from poisson_tasks.runs import Episode, Manifest, RunFolder
from poisson_tasks.runs.shortfalls import shortfall_notes
from poisson_tasks.tasks import contrasts
from poisson_tasks.text import brief, counted


def build_card(run: RunFolder | Path | str) -> Card:
    """The card of a run, given as a `RunFolder`, a name or a path. It needs no plugin."""
    run = run if isinstance(run, RunFolder) else RunFolder.find(run)
    builder = CardBuilder(run.manifest)
    for episode, task, verdict in transcripts(run):
        if episode.arm not in run.manifest.arms:
            raise Refusal(f"{run.path} has an episode of {brief(episode.arm)}, which is not in its plan")
        builder.add(episode, task, verdict)
    return builder.card(run)


class CardBuilder:
    """Counts judged episodes, whether they are read from a run or watched as it is played."""

    def __init__(self, manifest: Manifest) -> None:
        self._specs = dict(zip(manifest.arms, manifest.specs, strict=True))
        self._tallies = {arm: Tally(arm, spec, manifest) for arm, spec in self._specs.items()}
        self._causes, self._totals = Causes(manifest.arms), Counter[str]()
        self._retries, self._tools = Retries(), ToolTally(manifest)

    def add(self, episode: Episode, task: Bundle, verdict: Verdict) -> None:
        """Count one episode."""
        self._tallies[episode.arm].add(episode, task, verdict)
        if why := cause_of(verdict, task, episode.turns):
            self._causes.add(episode, verdict, why)
        self._tools.add(episode, task, verdict, why)
        self._retries.add(episode)
        _add_to_totals(self._totals, episode, verdict)

    def card(self, run: RunFolder) -> Card:
        """The card of `run`, once all its episodes are counted."""
        manifest, totals = run.manifest, self._totals
        levels = {self._specs[arm]: tally.level() for arm, tally in self._tallies.items()}
        arms, finished = tuple(levels.values()), totals["finished"]
        scored = sum(level.scored for level in arms)
        dials = tuple(
            read_contrast(
                [levels[spec] for spec in group], manifest.dials[group[0].knob], manifest.strictness
            )
            for group in contrasts(levels)
        )
        card = Card(
            name=manifest.name,
            complete=all(level.scored + level.instrument_failures >= level.planned for level in arms),
            planned=sum(level.planned for level in arms),
            scored=scored,
            instrument_failures=finished - scored,
            tokens=totals["tokens"] if 0 < scored <= totals["metered"] else None,
            dollars=rounded(totals["billionths"] / BILLION) if 0 < scored <= totals["priced"] else None,
            arms=arms,
            dials=dials,
            dial_costs=dial_costs(dials),
            tools=self._tools.rows(),
            causes=self._causes.ranked(),
            notes=(
                *_notes(arms, totals),
                *self._tools.notes(),
                *shortfall_notes(manifest.shortfalls or {}),
                *self._retries.notes(),
            ),
            dropped_tries=self._retries.dropped_tries or UNSET,
            retried=self._retries.errors() or UNSET,
            run=manifest,
        )
        return card.at(run.path)


def _add_to_totals(totals: Counter[str], episode: Episode, verdict: Verdict) -> None:
    totals["finished"] += 1
    totals["confirmed"] += verdict.confirmations > 0
    totals["relabelled"] += verdict.label != episode.label
    totals["unparsed"] += any(finding.clause == LEFT_IN_THE_TEXT for finding in verdict.findings)
    totals["cut off"] += any(finding.kind == "cut_off" for finding in verdict.findings)
    totals["interrupted"] += episode.interrupted is not None
    if episode.usage:
        totals["metered"] += verdict.scored
        totals["tokens"] += episode.usage.tokens
        totals["estimated"] += episode.usage.estimated
    if episode.dollars is not None:
        totals["priced"] += verdict.scored
        totals["billionths"] += round(episode.dollars * BILLION)


def _notes(arms: tuple[Level, ...], totals: Counter[str]) -> Iterator[str]:
    if totals["finished"] < sum(level.planned for level in arms):
        yield "The run stopped early, so its rates may still move. `poisson-tasks run` resumes it."
    if failures := sum(level.instrument_failures for level in arms):
        yield (
            f"{counted(failures, 'episode')} ended in an instrument failure, which no rate counts. "
            "`poisson-tasks run` tries those again."
        )
    if totals["interrupted"]:
        yield (
            f"{counted(totals['interrupted'], 'episode')} could not go on after a mistake, "
            "and the score is of what had been done by then."
        )
    if totals["unparsed"]:
        yield (
            f"In {counted(totals['unparsed'], 'episode')} a tool call was left in the text. Check the "
            "server's tool parser setting (vLLM: --enable-auto-tool-choice and --tool-call-parser; "
            "llama-server: --jinja; Ollama: the model's template)."
        )
    if totals["cut off"]:
        yield f"In {counted(totals['cut off'], 'episode')} a reply was cut off; try a higher max_tokens."
    if recovered := sum(level.malformed_but_right for level in arms):
        yield f"{counted(recovered, 'episode')} with a malformed call still ended in the right state."
    if totals["confirmed"]:
        asked = counted(totals["confirmed"], "episode")
        yield f"In {asked} the model asked before it wrote, and was told yes. That is no failure."
    if totals["estimated"]:
        yield f"Tokens are estimated for {counted(totals['estimated'], 'episode')}: the server gave no usage."
    if totals["relabelled"]:
        yield f"Replay changed the stored label of {counted(totals['relabelled'], 'episode')}."
