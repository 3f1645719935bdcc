"""Keeping `--out FILE` from replacing something that is not an earlier output."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from poisson_tasks.cli.session import Session
from poisson_tasks.errors import Refusal
from poisson_tasks.files import spare_inputs
from poisson_tasks.jsontext import loads
from poisson_tasks.runs.folder import EPISODES, MANIFEST, SPENT, TASKS

#: How tool files, their parts, settings and agents end. One may be an input that no setting names.
_INPUT_ENDINGS = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".py")
#: Two JSON objects are of one kind if so many of their first keys are the same.
_TELLING_KEYS = 3


def check_out(session: Session, out: Path, like: str, *inputs: Path) -> None:
    """Refuse to write `out` over one of `inputs`, or the user's other files. `like` opens as it will."""
    if not out.is_file():
        return
    if (
        out.resolve().name in (MANIFEST, TASKS, EPISODES, SPENT)
        and out.resolve().with_name(MANIFEST).is_file()
    ):
        raise Refusal(f"{out} is part of a run's records; give --out another name")
    spare_inputs([out], [session.config, *inputs, *_named_in_settings(session)])
    if out.suffix.lower() in _INPUT_ENDINGS:
        held = out.read_text(errors="replace")
        if held.strip() and _kind(held) != _kind(like):
            raise Refusal(f"{out} holds something else; give --out another name, or delete it first")


def _named_in_settings(session: Session) -> list[Path]:
    from poisson_tasks.runs import load_settings

    with suppress(Refusal):
        return load_settings(session.config).inputs()
    return []


def _kind(text: str) -> Any:
    """What outputs of one format share: a JSON object's first keys, or else the first line."""
    with suppress(ValueError):
        if isinstance(data := loads(text), dict):
            return list(data)[:_TELLING_KEYS]
    return text.partition("\n")[0]
