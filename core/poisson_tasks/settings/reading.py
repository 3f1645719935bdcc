"""Reading tasks.toml, so that whatever is wrong in it is refused with its line."""

from functools import partial
from pathlib import Path

from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text
from poisson_tasks.settings.settings import Settings
from poisson_tasks.tomltext import parse_toml, place_in


def load_settings(path: Path | str = "tasks.toml", *, required: bool = True) -> Settings:
    """The settings in `path`. If there is no such file and it is not `required`, the defaults."""
    path = Path(path)
    if path.exists():
        return parse_settings(read_text(path), path)
    if required:
        raise Refusal(f"there is no {path}; write one with `poisson-tasks init`")
    return Settings.parse({}, path.parent)


def parse_settings(text: str, path: Path) -> Settings:
    """The settings that `text` would give if it were saved at `path`."""
    data = parse_toml(text, path, "which `poisson-tasks doctor --fix` makes plain")
    return Settings.parse(data, path.parent, partial(place_in, path, text))
