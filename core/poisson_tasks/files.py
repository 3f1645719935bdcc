"""Reading a user's file, and writing one that is either whole or absent."""

import importlib.util
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from poisson_tasks.errors import Refusal

__all__ = ["read_text", "replacing"]


def read_text(path: Path) -> str:
    """The file as UTF-8 text, without a byte-order mark and with plain newlines."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the name `path` only once the block ends without an error.

    A link is followed and a file keeps its permissions. A device or a pipe is written to as it is.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def back_up(path: Path) -> Path:
    """A copy of the file beside it: NAME.bak, or else NAME.bak.2 and so on. No other copy is replaced."""
    content = path.read_bytes()
    endings = chain([".bak"], (f".bak.{number}" for number in count(2)))
    copies = (path.with_name(path.name + ending) for ending in endings)
    copy = next(
        each
        for each in copies
        if not os.path.lexists(each) or (each.is_file() and each.read_bytes() == content)
    )
    with replacing(copy) as file:
        os.fchmod(file.fileno(), path.stat().st_mode)
        file.write(content)
    return copy


def spare_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to write one of `outputs` if, under any name, it is one of `inputs`."""
    present = [path for path in inputs if path.is_file()]
    for out in outputs:
        if out.is_file() and any(map(out.samefile, present)):
            raise Refusal(f"{out} is one of your inputs, and would be lost; choose another --out")


def litellm_file(name: str) -> Path:
    """A data file that litellm installs, found without the seconds that importing it takes."""
    spec = importlib.util.find_spec("litellm")
    path = Path(spec.origin).parent / name if spec and spec.origin else None
    if path is None or not path.is_file():
        raise Refusal(f"litellm's {name} is missing; run `pip install --force-reinstall litellm`")
    return path
