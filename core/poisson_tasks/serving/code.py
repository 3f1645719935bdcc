"""An agent's code as far as its command shows it, so that a run never mixes two versions of an agent.

That is the files that the command names, and the source, configuration and prompt files in the current
folder and beside those. Data and logs are left out, since an agent may write them as it plays.
"""

# ruff: noqa: PTH110, PTH112, PTH113 (pathlib raises on a word too long for a name, or a closed folder)

import os
import re
import shutil
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

from poisson_tasks.runs import Stop

_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|jar|rb|php|cs|swift|sh|toml|ya?ml|ini|lock|j2|jinja2?|prompt)$"
)
#: These count only where the command names them, or their path says that they instruct the agent.
_TEXT = re.compile(r"\.(?:md|txt|json)$")
_INSTRUCTS = re.compile("prompt|instruction|config", re.IGNORECASE)
_OTHERS_FOLDERS = re.compile(r"\..*|__pycache__|node_modules|target|tests?|docs|runs|exports|logs?")
_WORD_OF_A_SCRIPT = re.compile(r"""[^\s"'=;&|<>()]+""")
#: So that starting in a home folder does not read the whole disk.
_MOST_ENTRIES = 20_000
_LARGEST_READ = 1 << 20

_Stamp = tuple[int, int] | None


class AgentCode:
    """The files of the agent that `command` starts, as they are now, apart from those `ignored`."""

    def __init__(self, command: Sequence[str], ignored: Collection[Path] = ()) -> None:
        self._command = "\0".join(command)
        named = set(_named_files(command))
        program = Path(shutil.which(command[0]) or command[0]).resolve()
        beside = {path.parent for path in named if _SOURCE.search(path.name)}
        files = {program, *named, *_files_under(Path.cwd(), beside)} - {path.resolve() for path in ignored}
        self._files = {path: (_stamp(path), _digest(path)) for path in sorted(files)}
        digests = sorted(digest for _, digest in self._files.values())
        #: A hash of the command and of all the files.
        self.id = sha256(os.fsencode(self._command) + b"".join(digests)).hexdigest()[:16]

    def check_unchanged(self) -> None:
        """`Stop` the run if a file is no longer as it was."""
        for path, (stamp, digest) in self._files.items():
            if _stamp(path) != stamp and _digest(path) != digest:
                cure = "undo that to go on, or the next start is a new run"
                raise Stop(f"the agent's {os.path.relpath(path)} changed during the run; {cure}")

    def mentions(self, word: str) -> bool:
        """Whether `word` is in the command or in one of the files."""
        return word in self._command or any(word.encode() in _content(path) for path in self._files)


def _named_files(command: Sequence[str]) -> Iterator[Path]:
    for word in {*command[1:], *_WORD_OF_A_SCRIPT.findall(" ".join(command))}:
        if os.path.isfile(word) and (_SOURCE.search(word) or _TEXT.search(word) or os.access(word, os.X_OK)):
            yield Path(word).resolve()


def _files_under(project: Path, beside: set[Path]) -> Iterator[Path]:
    for root in {project, *beside}:
        for path in islice(_entries(root, only_packages=not root.is_relative_to(project)), _MOST_ENTRIES):
            instructs = _TEXT.search(path.name) and _INSTRUCTS.search(str(path.relative_to(root)))
            if (_SOURCE.search(path.name) or instructs or path.name == ".env") and os.path.isfile(path):
                yield path


def _entries(root: Path, only_packages: bool) -> Iterator[Path]:
    """All that is under `root`, the nearest first, without libraries, tests and results."""
    folders = deque([root])
    while folders:
        with suppress(OSError):
            for path in sorted(folders.popleft().iterdir()):
                yield path
                if not os.path.isdir(path) or path.is_symlink() or _OTHERS_FOLDERS.fullmatch(path.name):
                    continue
                is_package = os.path.exists(path / "__init__.py")
                if is_package or not (only_packages or os.path.exists(path / "pyvenv.cfg")):
                    folders.append(path)


def _stamp(path: Path) -> _Stamp:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None


def _content(path: Path) -> bytes:
    """The file's bytes, or its stamp if it is large or cannot be read."""
    stamp = _stamp(path)
    with suppress(OSError):
        if stamp and stamp[0] <= _LARGEST_READ:
            return path.read_bytes()
    return repr(stamp).encode()


def _digest(path: Path) -> bytes:
    return sha256(os.fsencode(path.name) + _content(path)).digest()
