"""Writing tasks.toml: a short, commented file, and the mending of one that a person has edited."""

import difflib
import re
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from poisson_tasks.errors import Refusal
from poisson_tasks.files import back_up, read_text, replacing
from poisson_tasks.settings.cookbook import recipes
from poisson_tasks.settings.keys import SETTINGS_VERSION, Keys, known_keys, meant
from poisson_tasks.settings.settings import Settings
from poisson_tasks.tomltext import TYPOGRAPHY

_HEADER = "Settings for poisson-tasks. `poisson-tasks doctor` checks them; remove a # to use a line."
_COMMENTS = {
    "api_key_env": "the name of the key's variable, never the key",
    "price": "dollars a million tokens, or false for unknown",
    "max_tokens": "in a reply, reasoning included; by default what it needs, up to 32,768",
    "spend_cap": "dollars; by default twice the uncached estimate, and at least 1",
    "token_cap": "holds where the price is unknown too",
    "concurrency": "episodes at once",
    "attempts": "at each task",
    "read": "tools that change nothing; any other counts as a write",
}


def settings_text(settings: Settings) -> str:
    """The file for `settings`, with the keys that are most often wanted next as comments."""
    data, recipe = settings.data(), settings.recipe()
    offered: dict[str, dict[str, Any]] = {
        "model": {"api_key_env": "MY_API_KEY"},
        "measure": {"tasks_per_level": len(settings.seeds()), "attempts": recipe.attempts},
        "decoding": {"temperature": 0, "max_tokens": 8192},
        "limits": {"spend_cap": 5, "token_cap": 3_000_000, "concurrency": 4},
    }
    comments = _COMMENTS | {"recipe": recipe.about}
    lines = [f"# {_HEADER}", f"version = {SETTINGS_VERSION}"]
    for name in Settings.model_fields:
        if name in ("version", "variant") or not (name in offered or data.get(name)):
            continue
        given = data.get(name, {})
        nested = {key: value for key, value in given.items() if _is_nested(value)}
        lines += ["", f"[{name}]"]
        for key, value in (given | offered.get(name, {}) | given).items():
            if key not in nested:
                line = f"{'' if key in given else '# '}{key} = {tomlkit.item(value).as_string()}"
                lines.append(f"{line:<30}  # {comments[key]}" if key in comments else line)
        for key, value in nested.items():
            lines += ["", *([f"# {comments[key]}"] if key in comments else [])]
            lines.append(tomlkit.dumps({name: {key: value}}).strip())
    for table in data.get("variant", ()):
        lines += ["", tomlkit.dumps({"variant": [table]}).strip()]
    return "\n".join(lines) + "\n"


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and bool(value) and isinstance(value[0], dict))


def save_text(path: Path, text: str) -> Path | None:
    """Write the settings file. Any earlier one is kept beside it, at the path that is returned."""
    backup = back_up(path) if path.exists() else None
    with replacing(path) as file:
        file.write(text.encode())
    return backup


def mend_settings(path: Path) -> list[str]:
    """Mend what can mean only one thing, and say what was mended. Comments and layout are kept."""
    if not path.exists():
        return []
    try:
        text = read_text(path)
    except Refusal:
        return []
    mended: list[str] = []
    if (document := _document(text)) is None:
        # Only where a quote opens or closes a value, since a text may well hold curly quotes.
        plain = re.sub(
            r'"[^"\n]*"|(.)', lambda found: found[0].translate(TYPOGRAPHY if found[1] else {}), text
        )
        if (document := _document(plain)) is None:
            return []
        mended.append("made curly quotes and no-break spaces plain")
    _mend_table(document, document, (), mended)
    if mended:
        save_text(path, tomlkit.dumps(document))
    return mended


def _document(text: str) -> tomlkit.TOMLDocument | None:
    try:
        return tomlkit.parse(text)
    except TOMLKitError:
        return None


def _mend_table(document: Any, table: Any, above: Keys, mended: list[str]) -> None:
    known = known_keys(Settings)
    for key in list(table):
        keys, holder = (*above, key), table
        if keys not in known and (right := _right_keys(keys, known)):
            holder = document
            for name in right[:-1]:
                holder = holder.setdefault(name, tomlkit.table())
            if not isinstance(holder, dict) or right[-1] in holder:
                continue
            holder[right[-1]] = table.pop(key)
            mended.append(f"{'.'.join(keys)} is now {'.'.join(right)}")
            keys = right
        value = holder[keys[-1]]
        if isinstance(value, Table) and any(other[:-1] == keys for other in known):
            _mend_table(document, value, keys, mended)
        elif isinstance(value, str) and keys in known and (meaning := _meaning(keys, value)) is not None:
            holder[keys[-1]] = meaning
            mended.append(f"{'.'.join(keys)} is now {tomlkit.item(meaning).as_string()}")


def _right_keys(keys: Keys, known: list[Keys]) -> Keys | None:
    beside = [other[-1] for other in known if other[:-1] == keys[:-1]]
    near = difflib.get_close_matches(keys[-1].lower(), beside, cutoff=0.85)
    found = meant(Settings, keys) or [(*keys[:-1], name) for name in near]
    return found[0] if len(found) == 1 else None


def _meaning(keys: Keys, text: str) -> Any:
    """What a text that is refused must have meant, such as the number in it, or None."""
    meanings: list[Any] = [text.strip().lstrip("$").strip("{}"), [text]]
    if parsed := _document(f"value = {meanings[0].lower()}"):
        meanings.insert(0, parsed.unwrap()["value"])
    if text.startswith(("localhost", "127.0.0.1")):
        meanings.append(f"http://{text}")
    meanings += [name for name in recipes() if name == re.sub("[ _]", "-", text.lower())]
    return None if _takes(keys, text) else next((each for each in meanings if _takes(keys, each)), None)


def _takes(keys: Keys, value: Any) -> bool:
    """Whether the key can hold `value`, whatever the other keys need."""
    for key in reversed(keys):
        value = {key: value}
    return not any(found[: len(keys)] == keys for found in Settings.faults(value))
