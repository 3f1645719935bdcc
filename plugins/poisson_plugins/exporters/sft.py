"""Reference transcripts for supervised fine-tuning, as rows of `messages` and `tools`.

Two files hold the same conversations, because Hugging Face's chat templates take a call's arguments as
an object and OpenAI takes them as JSON text. Neither holds anything that a model solving the task would
not see or say. The tasks themselves, with their tables of answers, go to a third file, line for line.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from poisson_tasks import hookimpl
from poisson_tasks.export import Export, Exporter
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.tasks import Bundle, Rollout

Message = dict[str, Any]


class Sft(Exporter):
    name = "sft"
    description = "reference transcripts, for Hugging Face trainers and OpenAI fine-tuning"
    trains = True

    def write(self, job: Export, folder: Path) -> list[str]:
        with (
            (folder / "huggingface.jsonl").open("wb") as hugging_face,
            (folder / "openai.jsonl").open("wb") as openai,
            (folder / "answers.jsonl").open("wb") as answers,
        ):
            for task in job.tasks():
                given, solution = task.messages(), _solution(task)
                tools = [tool.definition() for tool in task.tools]
                row = {"messages": list(_for_templates([*given, *solution])), "tools": tools}
                hugging_face.write(encode(row | {"given_messages": len(given)}) + b"\n")
                openai.write(
                    encode({"messages": [*map(_unweighted, given), *solution], "tools": tools}) + b"\n"
                )
                answers.write(encode(task) + b"\n")
        rows = str(job.out / "huggingface.jsonl")
        return [f'datasets.load_dataset("json", data_files={rows!r}, split="train")']


def _solution(task: Bundle) -> list[Message]:
    """The reference as messages. A call that fails is in it, and so is the call that repeats it."""
    rollout = Rollout(task)
    for turn in task.reference_turns:
        rollout.play(turn)
    return rollout.messages[len(task.messages()) :]


def _unweighted(message: Message) -> Message:
    """Seeded history is context, which OpenAI leaves out of the loss if its weight is 0."""
    return message | {"weight": 0} if message["role"] == "assistant" else message


def _for_templates(messages: list[Message]) -> Iterator[Message]:
    """Chat templates also want text where there is no content, and the tool's name on its answer."""
    name = None
    for message in messages:
        if "tool_calls" in message:
            (call,) = message["tool_calls"]
            name = call["function"]["name"]
            function = {"name": name, "arguments": loads(call["function"]["arguments"])}
            yield message | {"content": "", "tool_calls": [call | {"function": function}]}
        else:
            yield message | {"name": name} if message["role"] == "tool" else message


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Sft()]
