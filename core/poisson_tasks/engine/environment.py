"""Playing a bundle: check the schema, match a step, check its needs, give the next planned answer."""

from collections.abc import Iterable
from typing import Any

from poisson_tasks.bundle import Answer, Bundle, Step, Tool
from poisson_tasks.engine.arguments import parse_arguments
from poisson_tasks.engine.matching import Mismatch, matches, mismatches
from poisson_tasks.engine.verdict import Finding, Remark, Verdict
from poisson_tasks.engine.wording import sample_text, word
from poisson_tasks.jsontext import whole
from poisson_tasks.outcomes import INSTRUMENT_FAILURES, LABELS, Label
from poisson_tasks.schemas import violation
from poisson_tasks.text import brief


class Environment:
    """One episode of a task. Call its tools, then ask for the verdict."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.calls = 0
        #: Whether the latest call was answered with a failure.
        self.failed = False
        #: The steps that have taken effect, by name.
        self.landed: dict[str, Step] = {}
        #: The names that were called, whatever came of it.
        self.called: set[str] = set()
        self._tools = {tool.name: tool for tool in bundle.tools}
        self._answered: dict[str, int] = {}
        self._writes: list[dict[str, Any]] = []
        self._useful_calls = 0
        self._findings: list[Finding] = []
        self._missed_reads: list[tuple[Step, Finding]] = []

    def call(self, name: str, arguments: Any = None) -> str:
        """Make a call, with arguments as a mapping or as JSON text, and return what the model is told."""
        answer = self._answer(name, arguments)
        self.calls += 1
        self.called.add(name)
        self.failed = answer.status != "ok"
        return word(self.bundle.idiom, self.calls, answer)

    @property
    def missing(self) -> list[Step]:
        """The steps of the goal that have not taken effect."""
        return self._wanted(self.bundle.steps)

    def verdict(self, also: Iterable[Finding] = ()) -> Verdict:
        """The verdict if the episode ends now. `also` holds findings that no call shows."""
        goal = self.bundle.goal
        missing = self._wanted(goal)
        findings = [*self._findings, *(found for step, found in self._missed_reads if step in missing)]
        findings.sort(key=lambda finding: finding.call or 0)
        findings += also
        if missing:
            findings.append(self._unfinished(missing, len(goal)))
        kinds = {finding.kind for finding in findings}
        strict: Label = next((label for label in LABELS if label in kinds), "passed") if kinds else "passed"
        leaky = not missing and strict not in INSTRUMENT_FAILURES
        label = "passed" if leaky and self.bundle.strictness == "leaky" else strict
        progress = 1 - len(missing) / len(goal)
        wasted = self.calls - self._useful_calls
        return Verdict(label, strict, leaky, tuple(findings), progress, self.calls, wasted)

    def _answer(self, name: str, sent: Any) -> Answer:
        tool = self._tools.get(name)
        arguments = parse_arguments(sent)
        if arguments is None:
            return self._malformed(2, name, "the arguments are not a JSON object")
        if tool is None:
            return self._malformed(3, name, "no such tool is on offer")
        if broken := violation(tool.schema, arguments):
            return self._malformed(4, name, *broken)
        steps = [step for step in self.bundle.steps if step.tool == name]
        matched = None
        for step in steps:
            if matches(step, arguments):
                if step.name not in self.landed and self._is_ready(step):
                    return self._take(tool, step, arguments)
                matched = step if matched is None or step.name in self.landed else matched
        if matched is not None and matched.name in self.landed:
            return self._take(tool, matched, arguments)
        if matched is not None or tool.sample is None:
            return self._refuse(tool, steps, arguments)
        return self._accept_unplanned(tool, steps, arguments)

    def _is_ready(self, step: Step) -> bool:
        return all(map(self.landed.__contains__, step.needs))

    def _take(self, tool: Tool, step: Step, arguments: dict[str, Any]) -> Answer:
        if step.name in self.landed:
            if step.once and tool.writes:
                self._find("collateral_mutation", tool, "repeated a write that had gone through")
            return step.answers[-1]
        turn = self._answered.get(step.name, 0)
        self._answered[step.name] = turn + 1
        answer = step.answers[min(turn, len(step.answers) - 1)]
        self._useful_calls += step.role in ("goal", "aid")
        if answer.lands:
            self.landed[step.name] = step
            if tool.writes:
                self._writes.append(arguments)
            if step.role == "beyond":
                self._find("overshoot", tool, "went past the goal")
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
        wanted = self._wanted(step for step in self.bundle.steps if step.tool == tool.name)
        _, wrong = _nearest(wanted, arguments) or (None, [])
        self._find("collateral_mutation", tool, wrong[0] if wrong else "made a write that was not asked for")

    def _refuse(self, tool: Tool, steps: list[Step], arguments: dict[str, Any]) -> Answer:
        step, wrong = _nearest(steps, arguments) or (None, [])
        if step and wrong and wrong[0].path == next(iter(step.arguments), None):
            text = f"unknown {wrong[0].path}"
        elif step and wrong and self._is_ready(step):
            text = f"bad {wrong[0].path}"
        else:
            text, wrong = "not ready: an earlier step is missing", []
        asked_for = step is not None and step.role == "goal"
        self._find("refused_call", tool, wrong[0] if wrong and asked_for else f"was refused ({text})")
        return Answer(text, "refused", lands=False)

    def _malformed(self, clause: int, name: str, reason: str, argument: str | None = None) -> Answer:
        tool = self._tools.get(name)
        family = tool.family or name if tool else brief(whole(str(name)))
        cause = reason.removeprefix(f"{argument}: ")
        self._findings.append(Finding("malformed_call", cause, self.calls, family, argument, clause))
        return Answer(reason, "invalid", lands=False)

    def _wanted(self, steps: Iterable[Step]) -> list[Step]:
        return [step for step in steps if step.role == "goal" and step.name not in self.landed]

    def _unfinished(self, missing: list[Step], goal_steps: int) -> Finding:
        tool = self._tools[missing[0].tool]
        how = "was not repeated after it failed" if missing[0].name in self._answered else "was never done"
        reason = f"{how} ({goal_steps - len(missing)} of {goal_steps} steps done)"
        return Finding("wrong_state", reason, tool=tool.family or tool.name)

    def _find(self, kind: Label | Remark, tool: Tool, reason: str | Mismatch) -> None:
        self._findings.append(self._finding(kind, tool, reason))

    def _finding(self, kind: Label | Remark, tool: Tool, reason: str | Mismatch) -> Finding:
        argument = reason.path if isinstance(reason, Mismatch) else None
        return Finding(kind, str(reason), self.calls, tool.family or tool.name, argument)


def _nearest(steps: list[Step], arguments: dict[str, Any]) -> tuple[Step, list[Mismatch]] | None:
    """The step that a call came closest to, preferring one that acts on the same thing."""

    def distance(compared: tuple[Step, list[Mismatch]]) -> tuple[bool, int]:
        step, wrong = compared
        return bool(wrong) and wrong[0].path == next(iter(step.arguments), None), len(wrong)

    return min(((step, list(mismatches(step, arguments))) for step in steps), key=distance, default=None)
