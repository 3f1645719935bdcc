"""An episode beside its task, judged again, and laid out for reading with each wrong call marked."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from poisson_tasks.bundle import Bundle, Call
from poisson_tasks.cards.causes import Why, cause_of, episode_id
from poisson_tasks.cards.ending import Outcome, outcomes
from poisson_tasks.cards.levels import costs_of
from poisson_tasks.cards.results import Cost
from poisson_tasks.engine import Rollout, Verdict
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import Episode, RunFolder
from poisson_tasks.text import brief, counted


class Line(NamedTuple):
    """A part of an episode, or a finding on it. A wrong call's mark follows the call's answer."""

    #: system, history, user, reasoning, model, call, answer, first wrong call, wrong call, or finding.
    role: str
    text: str


class Transcript(NamedTuple):
    """An episode, its task, and the verdict that replaying it gives."""

    episode: Episode
    task: Bundle
    verdict: Verdict

    @property
    def id(self) -> str:
        return episode_id(self.episode)

    @property
    def why(self) -> Why | None:
        """Why it failed, or None if it passed."""
        return cause_of(self.verdict, self.task, self.episode.turns)

    def lines(self) -> Iterator[Line]:
        """The whole episode in order, with any history before the request only counted."""
        own_prompt = self.episode.system_prompt
        if system_prompt := own_prompt if isinstance(own_prompt, str) else self.task.system_prompt:
            yield Line("system", system_prompt)
        if self.task.history:
            yield Line("history", counted(len(self.task.history), "earlier exchange"))
        yield Line("user", self.task.prompt)
        findings, first, number = self.verdict.findings, self.verdict.first_wrong_call, 0
        for turn in self.episode.turns:
            if turn.reasoning.strip():
                yield Line("reasoning", turn.reasoning)
            if turn.content.strip():
                yield Line("model", turn.content)
            for place, call in enumerate(turn.calls):
                yield _call_line(call)
                yield from (Line("answer", answer) for answer in turn.answers[place : place + 1])
                for found in findings:
                    if found.call == number:
                        yield Line("first wrong call" if found is first else "wrong call", str(found))
                number += 1
            yield from (Line("user", words) for words in turn.answers if not turn.calls)
        yield from (Line("finding", str(found)) for found in findings if found.call is None)
        if self.episode.interrupted:
            yield Line("finding", f"could not go on: {self.episode.interrupted}")

    def deciding_line(self) -> int | None:
        """Which of the `lines` decided a failure: a call or, where none did, the last thing that was said."""
        if (why := self.why) is None:
            return None
        roles = [line.role for line in self.lines()]
        if why.call is not None:
            return [place for place, role in enumerate(roles) if role == "call"][why.call]
        return max(
            place for place, role in enumerate(roles) if role in ("user", "reasoning", "model", "call")
        )

    def history(self) -> Iterator[Line]:
        """The conversation before the request."""
        for exchange in self.task.history:
            yield Line("user", exchange.request)
            if exchange.call:
                yield from (_call_line(exchange.call), Line("answer", exchange.answer))
            yield Line("model", exchange.reply)

    def solution(self) -> Iterator[Line]:
        """The task's reference solution, with what it is told and the user's later turns."""
        for turn in map(Rollout(self.task).play, self.task.reference_turns):
            yield from map(_call_line, turn.calls) if turn.calls else [Line("model", turn.content)]
            yield from (Line("answer" if turn.calls else "user", answer) for answer in turn.answers)

    def end_state(self) -> list[Outcome]:
        """What had to be so at the end beside what was, and whatever else was changed."""
        return list(outcomes(self.task, self.episode.turns)) if self.verdict.label != "verifier_error" else []

    def row(self) -> dict[str, Any]:
        """The episode as one flat row."""
        episode, verdict = self.episode, self.verdict
        cause = self.why
        return {
            **{name: getattr(episode, name) for name in ("arm", "seed", "attempt")},
            **{name: getattr(verdict, name) for name in ("label", "strict_label", "leaky_pass", "progress")},
            **dict(zip(Cost.__struct_fields__, costs_of(episode, verdict), strict=True)),
            "cause": cause.text if cause else None,
        }


def _call_line(call: Call) -> Line:
    return Line(
        "call", f"{call.name} {call.arguments if isinstance(call.arguments, str) else dumps(call.arguments)}"
    )


def transcripts(run: RunFolder) -> Iterator[Transcript]:
    """Each finished episode of `run`, judged from its transcript whatever its stored label says."""
    return (_judged(run, episode) for episode in run.episodes())


def find_transcript(run: RunFolder, wanted: str) -> Transcript:
    """The episode that `wanted` names as ARM/SEED/ATTEMPT; without the attempt, the first to finish."""
    example = ""
    for episode in run.episodes():
        if f"{episode_id(episode)}/".startswith(f"{wanted.strip().rstrip('/')}/"):
            return _judged(run, episode)
        example = example or f", as in {episode_id(episode)}"
    raise Refusal(f"{run.path} has no episode {brief(wanted)!r}; name one as ARM/SEED/ATTEMPT{example}")


def _judged(run: RunFolder, episode: Episode) -> Transcript:
    task = run.task(episode)
    return Transcript(episode, task, episode.judge(task))
