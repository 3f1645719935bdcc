"""Check that an `export --to sft` folder loads with `datasets` and renders through real chat templates.

Needs `pip install datasets transformers jinja2` and `pip install --no-deps trl`, whose package holds the
templates. It downloads nothing, and does not need this project to be installed.
"""

import argparse
import importlib.util
import json
import sys
import tempfile
from pathlib import Path

TEMPLATES = ("qwen2_5", "qwen3", "llama3_1", "mistral_nemo", "glm4moe")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what `poisson-tasks export --to sft` wrote")
    parser.add_argument("--render", type=int, default=200, help="how many rows to render")
    options = parser.parse_args()
    import datasets

    datasets.config.HF_HUB_OFFLINE = True
    datasets.disable_progress_bars()
    faults = 0
    with tempfile.TemporaryDirectory() as cache:
        for path in (options.folder / "openai.jsonl", options.folder / "huggingface.jsonl"):
            rows = datasets.load_dataset("json", data_files=str(path), split="train", cache_dir=cache)
            with path.open("rb") as lines:
                changed = sum(row != json.loads(line) for row, line in zip(rows, lines, strict=True))
            print(
                f"{path.name}: {len(rows)} rows load with datasets {datasets.__version__}, {changed} changed"
            )
            faults += changed
        sample = list(rows.take(min(options.render, len(rows))))
    for name in TEMPLATES:
        incomplete = sum(not renders_whole(row, template(name)) for row in sample)
        print(f"{name}: {len(sample)} rows render, {incomplete} with something missing")
        faults += incomplete
    return 1 if faults else 0


def template(name: str) -> str:
    package = Path(importlib.util.find_spec("trl").origin).parent
    return (package / "chat_templates" / f"{name}.jinja").read_text(encoding="utf-8")


def renders_whole(row: dict, chat_template: str) -> bool:
    """Whether every tool, every word of the user's and every plain argument is in the rendered text."""
    from transformers.utils.chat_template_utils import render_jinja_template

    messages, tools = row["prompt"] + row["completion"], row["tools"]
    (text,), _ = render_jinja_template(
        [messages], tools, chat_template=chat_template, bos_token="", eos_token=""
    )
    calls = [call["function"] for message in messages for call in message.get("tool_calls", ())]
    wanted = [tool["function"]["name"] for tool in tools]
    wanted += [message["content"].strip() for message in messages if message["role"] == "user"]
    wanted += [value for call in calls for value in call["arguments"].values() if str(value).isalnum()]
    return all(part in text for part in wanted if isinstance(part, str))


if __name__ == "__main__":
    sys.exit(main())
