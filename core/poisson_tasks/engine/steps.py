"""The table of steps in one episode: match a call to a step, check its needs, and give its next answer."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from poisson_tasks.bundle import Answer, Bundle, Step, Tool
from poisson_tasks.engine.matchers import accepts, handed_on, unmet
from poisson_tasks.engine.matching import Mismatch, matches, mismatches
from poisson_tasks.engine.verdict import Finding, Remark
from poisson_tasks.engine.wording import sample_text
from poisson_tasks.outcomes import Label

#: The roles of the steps that the solution takes.
_USEFUL = ("goal", "aid")


class StepTable:
    """How far an episode has come through a task's steps, and what it has done amiss on the way."""

    def __init__(self, bundle: Bundle) -> None:
        self._steps = bundle.steps
        #: By tool, the steps that the table answers, and the solution's live steps that have not landed.
        self._scripted: dict[str, list[Step]] = {}
        self._due: dict[str, deque[Step]] = {}
        for step in bundle.steps:
            if not step.live:
                self._scripted.setdefault(step.tool, []).append(step)
            elif step.role in _USEFUL:
                self._due.setdefault(step.tool, deque()).append(step)
        #: The steps that have taken effect, by name.
        self.landed: dict[str, Step] = {}
        #: The number of the call that is being answered, counted from 0.
        self.call = 0
        #: How many calls were the turn of a step that the solution takes.
        self.useful_calls = 0
        self._answered: dict[str, int] = {}
        #: The arguments of the call that stands for each step with a matcher.
        self._held: dict[str, dict[str, Any]] = {}
        self._writes: list[dict[str, Any]] = []
        self._findings: list[Finding] = []
        self._missed_reads: list[tuple[Step, Finding]] = []

    def answer(self, tool: Tool, arguments: dict[str, Any]) -> Answer | None:
        """What a valid call is told, or None if the store is to answer it."""
        if not tool.canned:
            return self._answer(tool, arguments)
        done = {"", *(step.tool for step in self.landed.values())}
        fitting = (
            each.text for each in tool.canned if each.after in done and accepts(each.matcher, arguments)
        )
        answer, text = self._answer(tool, arguments), next(fitting, None)
        return replace(answer, text=text) if answer and answer.status == "ok" and text is not None else answer

    def _answer(self, tool: Tool, arguments: dict[str, Any]) -> Answer | None:
        steps = self._scripted.get(tool.name, [])
        if steps and steps[0].matcher and (answer := self._take_by_matcher(tool, steps, arguments)):
            return answer
        matched = None
        for step in steps:
            if accepts(step.matcher, arguments) if step.matcher else matches(step, arguments):
                if step.name not in self.landed and self._is_ready(step):
                    return self._take(tool, step, arguments)
                matched = step if matched is None or step.name in self.landed else matched
        if matched is not None and matched.name in self.landed:
            return self._take(tool, matched, arguments)
        if matched is None and tool.operation:
            return None
        if matched is not None or tool.sample is None:
            return self._refuse(tool, steps, arguments)
        return self._accept_unplanned(tool, steps, arguments)

    def planned_failure(self, tool: Tool) -> Answer | None:
        """Count a call that the store accepts as its tool's next live step, which may be planned to fail."""
        if not (due := self._due.get(tool.name)):
            return None
        answer = self._next_answer(due[0])
        if answer.lands:
            due.popleft()
        return None if answer.status == "ok" else answer

    def note_write(self, arguments: dict[str, Any]) -> None:
        """Have sample answers repeat a write that the store has taken."""
        self._writes.append(arguments)

    def missing(self) -> list[Step]:
        """The steps of the goal that have not taken effect. The store judges the live ones."""
        return self._wanted(self._steps)

    def has_failed(self, step: Step) -> bool:
        """Whether the step was tried, and has not taken effect."""
        return step.name in self._answered and step.name not in self.landed

    def findings(self) -> Iterator[Finding]:
        """What the calls so far did wrong."""
        yield from self._findings
        yield from (found for step, found in self._missed_reads if step.name not in self.landed)

    def find(
        self, kind: Label | Remark, tool: Tool, reason: str | Mismatch, cause: str | None = None
    ) -> None:
        """Note something wrong with the call that is being answered."""
        self._findings.append(self._finding(kind, tool, reason, cause))

    def _is_ready(self, step: Step) -> bool:
        return not step.needs or all(map(self.landed.__contains__, step.needs))

    def _next_answer(self, step: Step) -> Answer:
        turn = self._answered.get(step.name, 0)
        self._answered[step.name] = turn + 1
        answer = step.answers[min(turn, len(step.answers) - 1)]
        self.useful_calls += step.role in _USEFUL
        if answer.lands:
            self.landed[step.name] = step
        return answer

    def _take_by_matcher(self, tool: Tool, steps: list[Step], arguments: dict[str, Any]) -> Answer | None:
        """Take the step that a call makes, if need be by counting earlier calls as other steps."""
        open_steps = [
            s for s in steps if s.name in self._held or (s.name not in self.landed and self._is_ready(s))
        ]
        if not (chain := handed_on(open_steps, self._held, arguments, set())):
            return None
        answer = self._take(tool, chain[-1], arguments)
        if answer.lands:
            calls = [arguments, *(self._held[step.name] for step in chain[:-1])]
            self._held.update((step.name, call) for step, call in zip(chain, calls, strict=True))
        return answer

    def _take(self, tool: Tool, step: Step, arguments: dict[str, Any]) -> Answer:
        if step.name in self.landed:
            if step.once and tool.writes:
                self.find("collateral_mutation", tool, "repeated a write that had gone through")
            return step.answers[-1]
        answer = self._next_answer(step)
        if answer.lands:
            if tool.writes:
                self._writes.append(arguments)
            if step.role == "beyond":
                self.find("overshoot", tool, "went past the goal")
            elif step.role == "stray" and tool.writes:
                self._find_stray_write(tool, arguments)
        return answer

    def _accept_unplanned(self, tool: Tool, steps: list[Step], arguments: dict[str, Any]) -> Answer:
        answer = Answer(sample_text(tool, arguments, self._writes))
        if tool.writes:
            self._writes.append(arguments)
            self._find_stray_write(tool, arguments)
        elif nearest := _nearest(self._wanted(steps), arguments):
            # An extra read is harmless, so this is reported only if the wanted read never follows.
            step, (mismatch, *_) = nearest
            self._missed_reads.append((step, self._finding("missed_read", tool, mismatch)))
        return answer

    def _find_stray_write(self, tool: Tool, arguments: dict[str, Any]) -> None:
        wanted = self._wanted(self._scripted.get(tool.name, ()))
        _, wrong = _nearest(wanted, arguments) or (None, [])
        self.find("collateral_mutation", tool, wrong[0] if wrong else "made a write that was not asked for")

    def _refuse(self, tool: Tool, steps: list[Step], arguments: dict[str, Any]) -> Answer:
        step, wrong = _nearest(steps, arguments) or (None, [])
        if step and wrong and wrong[0].path == next(iter(step.arguments), None):
            text = f"unknown {wrong[0].path}"
        elif step and wrong and self._is_ready(step):
            text = f"bad {wrong[0].path}"
        else:
            text, wrong = "not ready: an earlier step is missing", []
        asked_for = step is not None and step.role == "goal"
        self.find("refused_call", tool, wrong[0] if wrong and asked_for else f"was refused ({text})")
        return Answer(text, "refused", lands=False)

    def _wanted(self, steps: Iterable[Step]) -> list[Step]:
        return [s for s in steps if s.role == "goal" and s.name not in self.landed and not s.live]

    def _finding(
        self, kind: Label | Remark, tool: Tool, reason: str | Mismatch, cause: str | None = None
    ) -> Finding:
        argument = reason.path if isinstance(reason, Mismatch) else None
        return Finding(kind, str(reason), self.call, tool.family or tool.name, argument, cause=cause)


def _nearest(steps: list[Step], arguments: dict[str, Any]) -> tuple[Step, list[Mismatch]] | None:
    """The step that a call came closest to, preferring one that acts on the same thing."""

    def distance(compared: tuple[Step, list[Mismatch]]) -> tuple[bool, int]:
        step, wrong = compared
        return bool(wrong) and wrong[0].path == next(iter(step.arguments), None), len(wrong)

    faults = (unmet(s.matcher, arguments) if s.matcher else mismatches(s, arguments) for s in steps)
    return min(zip(steps, map(list, faults), strict=True), key=distance, default=None)
