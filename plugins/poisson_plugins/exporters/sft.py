"""Reference transcripts for supervised fine-tuning.

Two files hold the same conversations, because Hugging Face's chat templates take a call's arguments as
an object and Chat Completions takes them as JSON text. Neither holds anything that a model solving the task
would not see or say. The tasks themselves, with their tables of answers, go to a third file, line for line.
"""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from poisson_plugins.exporters.lengths import Lengths
from poisson_plugins.exporters.templates import Message, for_templates
from poisson_tasks import hookimpl
from poisson_tasks.bundle import CLOSING_REPLY
from poisson_tasks.export import Export, Exporter
from poisson_tasks.jsontext import encode
from poisson_tasks.tasks import Bundle, Rollout
from poisson_tasks.text import listed

_REPORTS = (
    "I called {}, and the request is carried out.",
    "That is done: it took {}.",
    "I have done as you asked, using {}.",
)


class Sft(Exporter):
    name = "sft"
    description = "reference transcripts, as prompts and completions for supervised fine-tuning"
    trains = True

    def write(self, job: Export, folder: Path) -> list[str]:
        lengths = Lengths()
        with (
            (folder / "huggingface.jsonl").open("wb") as hugging_face,
            (folder / "openai.jsonl").open("wb") as openai,
            (folder / "answers.jsonl").open("wb") as answers,
        ):
            for task in job.tasks():
                given, rollout = task.messages(), _solved(task)
                solution = rollout.messages[len(given) :]
                row = {"prompt": for_templates(given), "completion": for_templates(solution)}
                hugging_face.write(encode(row | {"tools": rollout.tools}) + b"\n")
                messages = [*map(_unweighted, given), *solution]
                openai.write(encode({"messages": messages, "tools": rollout.tools}) + b"\n")
                answers.write(encode(task) + b"\n")
                lengths.add(task)
        rows = str(job.out / "huggingface.jsonl")
        return [
            str(lengths),
            "# TRL's defaults would drop these rows, or train on the tools' answers. Use:",
            f'rows = load_dataset("json", data_files={rows!r}, split="train")',
            "config = SFTConfig(assistant_only_loss=True, max_length=None)",
            "SFTTrainer(MODEL, config, train_dataset=rows).train()",
        ]


def _solved(task: Bundle) -> Rollout:
    """The reference, played. A call that fails is in it, and so is the call that repeats it."""
    rollout = Rollout(task)
    goal_tools = {step.tool for step in task.goal}
    used: dict[str, None] = {}
    for turn in task.reference_turns:
        used |= {name: None for name, _ in turn.calls if name in goal_tools}
        said, line_break, closing_line = turn.content.partition("\n")
        if said == CLOSING_REPLY and used:
            turn = replace(turn, content=_report(task, list(used)) + line_break + closing_line)
            used = {}
        rollout.play(turn)
    return rollout


def _report(task: Bundle, tools: Sequence[str]) -> str:
    """A reply that says what was done, for a world that words none."""
    return _REPORTS[task.seed % len(_REPORTS)].format(listed(tools, len(tools)))


def _unweighted(message: Message) -> Message:
    """Seeded history is context, which a weight of 0 keeps out of the loss."""
    return message | {"weight": 0} if message["role"] == "assistant" else message


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Sft()]
