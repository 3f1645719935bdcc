"""The part of a draft that is talk: the scripted user, the closing line, and a dial's own wrong answers."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from poisson_tasks.bundle import CLOSING_REPLY, ROUTE, Answer, Call, Change, Closing, Cue, Meaning, Step, Turn
from poisson_tasks.engine import closing_line
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs.world import Route
from poisson_tasks.outcomes import Label

#: Makes a wrong episode from the turns of the finished reference solution.
Mistake = Callable[[Sequence[Turn]], Sequence[Turn]]


class Dialogue:
    """The verbs of `Draft` that shape the conversation."""

    def __init__(self, route: Route) -> None:
        #: The dial at work; what it adds is marked as its part.
        self.part: str = ROUTE
        self.spans = dict(route.spans)
        self.steps = {step.name: step for step in route.steps}
        #: The reference solution: the name of the step that each call makes, and each reply but the last.
        self.solution: list[str | Turn] = [*route.solution] or [
            step.name for step in route.steps if step.role in ("goal", "aid")
        ]
        #: What the user says when the model asks before it writes. Empty it to have that end the episode.
        self.yes = route.yes
        self.closing = route.closing
        self.statements = route.statements
        #: The name of a team's own case. No other job can be drawn for it, so a dial goes as far as it can.
        self.case = route.case
        #: The reference's last reply, without any closing line.
        self.reply = route.reply
        self.is_called_off = False
        self.mistakes: dict[str, tuple[Label, Mistake]] = {}
        self.shortcuts: dict[str, Mistake] = {}
        self._questions: list[Cue] = []
        self._follow_ups = [*route.cues]

    @property
    def route(self) -> list[Step]:
        """The route's goal steps, in the order of the solution."""
        return [step for step in self.steps.values() if step.role == "goal" and step.part == ROUTE]

    @property
    def cues(self) -> tuple[Cue, ...]:
        return (*self._questions, *self._follow_ups)

    @property
    def last_reply(self) -> str:
        return f"{self.reply}\n{closing_line(self.closing)}" if self.closing else self.reply

    def say(self, text: str, span: str | None = None) -> None:
        """Add a line to the request, or replace one. The span is named after the dial by default."""
        self.spans[span or self.part] = text

    def look_up(self, name: str, call: Call, first: bool = False) -> None:
        """Plan a read that the store answers: just before the route, or `first` of all."""
        step = Step(f"{self.part}/{name}", *call, (Answer(""),), "aid", part=self.part, live=True)
        self.steps[step.name] = step
        self._insert(step.name, first)

    def ask(self, question: str, answer: str, first: bool = False) -> None:
        """Have the solution ask `question`, and the user `answer`. A write on the route before that fails.

        It asks just before the route or, if `first`, before the world's look-ups too.
        """
        # On a store, a job's first step is a write that the others follow from, or that has their tool.
        steps = self.route[:1] if self.route[0].live else self.route
        self._questions.append(Cue(answer, self.part, settles=tuple(step.name for step in steps)))
        self._insert(Turn(question), first)

    def follow_up(self, request: str, steps: Sequence[Step] = (), after: Sequence[Change] = ()) -> None:
        """Have the user come back with `request` once the model has replied, which makes `steps` due.

        On a store, the updates `after` must have been made by then.
        """
        names = [step.name for step in steps]
        # The store cannot tell which step a call was meant as, so there the records alone are judged.
        opens = tuple(step.name for step in steps if not step.live)
        self._follow_ups.append(Cue(request, self.part, opens=opens, after=tuple(after)))
        planned = [place for place, entry in enumerate(self.solution) if entry in names]
        place = min(planned, default=len(self.solution))
        self.solution += [name for name in names if name not in self.solution]
        self.solution.insert(place, Turn(CLOSING_REPLY))
        for step in steps:
            self.change(self.steps.setdefault(step.name, step), role="goal")

    def bait(self, name: str, call: Call, on: tuple[str, ...]) -> None:
        """Make it a failure even to try the tool of `call` on the record that the argument at `on` names."""
        key = f"{self.part}/{name}"
        self.steps[key] = Step(key, *call, (Answer(""),), "stray", part=self.part, live=True, bait=on)

    def call_off(self, reply: str) -> None:
        """Make the goal one of no writes: the solution stops short of its first, and says `reply`."""
        self.is_called_off, self.reply = True, reply

    def expect(self, label: str, value: Any, form: str, meaning: Meaning = "text", claim: str = "") -> None:
        """Ask for a last line that reads "label: form", and pass only one that gives `value`.

        Where the line says whether the job was done, `claim` is the value that says so.
        """
        if self.closing:
            raise Refusal(f"{self.part} asks for a closing line, and so does another dial; hold only one")
        self.closing = Closing(label, value, meaning, claim)
        self.say(f"End your last reply with a line of the form `{label}: {form}`.", "closing-line")

    def wrong(self, name: str, label: Label, mistake: Mistake) -> None:
        """Ship a wrong answer that must earn `label`. `mistake` makes its turns from the reference's."""
        self.mistakes[name] = label, mistake

    def shortcut(self, name: str, policy: Mistake) -> None:
        """Declare a way to play without understanding, which may pass by chance. A card shows how often."""
        self.shortcuts[name] = policy

    def change(self, step: Step, **changes: Any) -> Step:
        """Change fields of a step, and return it as it now is."""
        changed = self.steps[step.name] = replace(self.steps[step.name], **changes)
        return changed

    def _insert(self, entry: str | Turn, first: bool) -> None:
        """Put an entry into the solution before the world's first step, or else its first of the goal."""
        later = [
            step.name for step in self.steps.values() if step.part == ROUTE and (first or step.role == "goal")
        ]
        self.solution.insert(min(self.solution.index(name) for name in later if name in self.solution), entry)
