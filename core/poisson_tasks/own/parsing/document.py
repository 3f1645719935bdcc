"""A tool file, and the files that its `$ref`s reach: those beside it or in the project, and no others."""

import posixpath
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from poisson_tasks.errors import Refusal
from poisson_tasks.own.limits import MAX_BYTES, MAX_NESTING, MB
from poisson_tasks.own.parsing.syntax import TOO_DEEP, parse
from poisson_tasks.text import brief

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")


class Document:
    """What a reader is given. `data` is the file's content as JSON values.

    A `$ref` in any file is rewritten to be relative to the first, so `follow` needs only the value.
    """

    def __init__(self, source: bytes | Path, label: str, project: Path | None = None) -> None:
        #: What messages call the file.
        self.label = label
        self._path = source if isinstance(source, Path) else None
        self._folders = (
            [source.parent.resolve(), (project or Path()).resolve()] if isinstance(source, Path) else []
        )
        self._room = MAX_BYTES
        self._files: dict[str, Any] = {}
        self.data: Any = self._load(source, label, "")

    def follow(self, value: Any) -> Any:
        """`value`, or what it refers to if it is a `$ref`. Keys beside a `$ref` win over its target's."""
        seen = set()
        while isinstance(value, dict) and isinstance(reference := value.get("$ref"), str):
            if reference in seen:
                raise Refusal(f"$ref {brief(reference, 100)} leads back to itself")
            seen.add(reference)
            beside = {key: item for key, item in value.items() if key != "$ref"}
            value = self.find(reference)
            if beside and isinstance(value, dict):
                value = value | beside
        return value

    def find(self, reference: str) -> Any:
        """The value that `reference` names."""
        file, _, pointer = reference.partition("#")
        if _URL.match(file):
            raise Refusal(
                f"$ref {brief(reference, 100)} is a URL, and nothing is fetched; refer to a local copy"
            )
        try:
            return pointed(self._file(file) if file else self.data, pointer)
        except LookupError:
            raise Refusal(f"$ref {brief(reference, 100)} points to nothing") from None

    def _file(self, name: str) -> Any:
        if name not in self._files:
            try:
                self._files[name] = self._load(self._allowed(name), name, name)
            except Refusal as refusal:
                self._files[name] = refusal
        if isinstance(self._files[name], Refusal):
            raise Refusal(str(self._files[name]))
        return self._files[name]

    def _allowed(self, name: str) -> Path:
        if not self._folders:
            raise Refusal(
                f"a $ref names the file {brief(name, 100)}; pass the document's path, not its bytes"
            )
        try:
            path = (self._folders[0] / unquote(name)).resolve()
            if any(map(path.is_relative_to, self._folders)):
                if path.is_file():
                    return path
                fault = "is not a file"
            else:
                fault = "is outside the project's folder and the document's; move it into one"
        except (OSError, RuntimeError, ValueError):
            fault = "is not a file"
        raise Refusal(f"a $ref names {brief(name, 100)}, which {fault}")

    def _load(self, source: bytes | Path, label: str, name: str) -> Any:
        if isinstance(source, Path):
            try:
                with source.open("rb") as file:
                    source = file.read(self._room + 1)
            except OSError as error:
                raise Refusal(f"cannot read {label}: {error.strerror}") from None
        if len(source) > self._room:
            raise Refusal(
                f"{label} passes the limit of {MAX_BYTES // MB} MB; keep only the tools to be tested"
            )
        self._room -= len(source)
        return self._settled(parse(source, label), label, name, 0)

    def _settled(self, value: Any, label: str, name: str, depth: int) -> Any:
        """`value` with no trace of its spelling (key order, 1.0 for 1), and with its `$ref`s rewritten."""
        if depth > MAX_NESTING:
            raise Refusal(f"cannot read {label}: {TOO_DEEP}")
        if type(value) is dict:
            value = {
                key: item if type(item) is str else self._settled(item, label, name, depth + 1)
                for key, item in sorted(value.items())
            }
            if type(value.get("$ref")) is str:
                value["$ref"] = self._rebased(value["$ref"], name)
            if type(value.get("propertyName")) is str:
                self._rebase_subtypes(value, name)
        elif type(value) is list:
            return [self._settled(item, label, name, depth + 1) for item in value]
        elif type(value) is float and value.is_integer() and abs(value) < 2**53:
            return int(value)
        return value

    def _rebase_subtypes(self, discriminator: dict[str, Any], name: str) -> None:
        """A discriminator gives each subtype by name, or by a reference that has no `$ref` to mark it."""
        mapping = discriminator.get("mapping")
        places = [(mapping, key) for key in mapping] if type(mapping) is dict else []
        for holder, key in [*places, (discriminator, "defaultMapping")]:
            if type(holder.get(key)) is str and re.search(r"[#/]|\.(json|ya?ml)$", holder[key]):
                holder[key] = self._rebased(holder[key], name)

    def _rebased(self, reference: str, name: str) -> str:
        file, mark, pointer = reference.partition("#")
        if _URL.match(file):
            return reference
        file = posixpath.normpath(posixpath.join(posixpath.dirname(name), file)) if file else name
        return f"#{pointer}" if self._path and file == self._path.name else f"{file}{mark}{pointer}"


def pointed(value: Any, pointer: str) -> Any:
    """The part of `value` at a JSON pointer. Raises LookupError if there is none."""
    if pointer and not pointer.startswith("/"):
        raise LookupError(pointer)
    for key in pointer_keys(pointer):
        if isinstance(value, list) and key.isdecimal() and len(key) < 10:
            value = value[int(key)]
        elif isinstance(value, dict):
            value = value[key]
        else:
            raise LookupError(key)
    return value


def pointer_keys(pointer: str) -> list[str]:
    """The keys that a JSON pointer spells, as in ["paths", "/pets"] for "/paths/~1pets"."""
    keys = unquote(pointer).split("/")[1:] if pointer != "/" else []
    return [key.replace("~1", "/").replace("~0", "~") for key in keys]
