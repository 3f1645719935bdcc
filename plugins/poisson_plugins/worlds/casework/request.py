"""The request of a many-record job. It says what is wanted, and nothing of how to go about it."""

from collections.abc import Iterator

from poisson_plugins.worlds.casework.job import CLAUSES, SHORTFALLS, Job
from poisson_plugins.worlds.casework.reckoning import Condition
from poisson_plugins.worlds.casework.words import Words
from poisson_plugins.worlds.jobs import voices
from poisson_plugins.worlds.jobs.english import WEEKDAYS, either, sentence
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.records.style import Style

#: The label of the closing line that names what could not be done.
SHORT = "Left short"

_GOALS = (
    "{verb} the surplus on every {case} that has one",
    "go through the {case_s} and {verb} each surplus",
    "issue {a_remedy} for the surplus on each {case} that has any",
)
_GOALS_BY_THE_HANDBOOK = (
    "issue whatever {remedy} the handbook says is due on each {case} that has a surplus",
    "go through the {case_s} that have a surplus and {verb} what is due under the handbook",
)
_SURPLUS = (
    "By surplus I mean the {measure} {actual} on {a_case}, less the {measure} {agreed}, and less whatever "
    "has already been {given}{or_queued}."
)
_CONDITIONS = {
    "short": "If {a_holder} has even one {case} with less {actual} than {agreed}, skip all of theirs: I'll "
    "net those off myself.",
    "region": "Our {holder_s} in the {figure} region are being handled separately, so skip theirs.",
    "recent": "Skip any {case} that has {a_entry} dated after {figure}, since those may still change.",
    "few": "{Case_s} with fewer than {figure} {entry_s} go through the monthly run, so leave them.",
    "slight": "Skip any surplus under {figure}% of the {measure} {agreed}; it isn't worth the paperwork.",
}
_CLOSING = ("{ids} must be closed today as well.", "We also need {ids} closed today.")
_TIDYING = (
    'That finishes off each {case} that is due {a_remedy} now, so label it "{labels}", add "{watchers}" to '
    "its watchers so that they hear of it, and delete its queries with their {parts}. Everything else on "
    "file has to stay."
)
_IN_PART = (
    "If {a_case} can't get all that it is due, give it what it can get, and where there isn't enough to go "
    'round, the older {case} comes first. For my log, end with a line such as "{label}: ID, ID" with just '
    'the ids of those that did not get everything, or "{label}: none".'
)


def spans(job: Job, words: Words, style: Style, voice: Stream) -> Iterator[tuple[str, str]]:
    """The lines of the request, each under its name."""
    yield "today", voice.pick(voices.TODAY).format(f"{WEEKDAYS[style.today.weekday()]}, {words.day(0)}")
    goal = words(voice.pick(_GOALS_BY_THE_HANDBOOK if CLAUSES in job.amounts else _GOALS))
    surplus = words(_SURPLUS, or_queued=" or queued" * (SHORTFALLS in job.amounts))
    yield "goal", f"{sentence(voice.pick(voices.ASKS).format(goal))} {surplus}"
    for number, condition in enumerate(job.conditions, 2):
        yield f"condition{number}", _condition(condition, words)
    if job.dependents:
        parts = either([f"{layer}s" for layer in job.dependents.layers[1:]], "and")
        yield "tidying", words(_TIDYING, parts=parts, **job.dependents.additions)
    if job.schedule:
        keys = [str(batch.key) for batch in job.schedule.asked]
        ids = f"{words('{batch_s}' if keys[1:] else '{batch}')} {either(keys, 'and')}"
        yield "batches", sentence(voice.pick(_CLOSING).format(ids=ids))
    if SHORTFALLS in job.amounts:
        yield "closing-line", words(_IN_PART, label=SHORT)


def _condition(condition: Condition, words: Words) -> str:
    kind, figure = condition
    return words(_CONDITIONS[kind], figure=words.day(figure) if kind == "recent" else figure)
