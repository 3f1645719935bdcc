"""Tasks as stored: a bundle to a line of JSON, or to a row of Parquet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from poisson_tasks.bundle import FORMAT_VERSIONS, Bundle
from poisson_tasks.errors import Refusal
from poisson_tasks.jsontext import dumps, encode
from poisson_tasks.tasks.packing import tool_id_in, unpacked


class _Versioned(msgspec.Struct):
    format_version: int


_decode = msgspec.json.Decoder(Bundle).decode


def decode_bundle(line: bytes | str) -> Bundle:
    """The task that a line holds. One that was altered, or is of a later format, is refused."""
    try:
        version = msgspec.json.decode(line, type=_Versioned).format_version
        if version not in FORMAT_VERSIONS:
            latest = FORMAT_VERSIONS[-1]
            raise Refusal(f"the task has format {version}, and this release reads up to {latest}; upgrade")
        bundle = _decode(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(f"not a task ({error}); generate it again") from None
    if bundle.task_id != bundle.content_id():
        raise Refusal("the task does not match its task_id, so it was altered; generate it again")
    return bundle


def read_bundles(path: Path) -> Iterator[Bundle]:
    """The tasks of a file, one at a time."""
    file_format = FILE_FORMATS.get(path.suffix.lstrip("."), FILE_FORMATS["jsonl"])
    tools: dict[str, bytes] = {}
    for number, text in enumerate(file_format.lines(path), 1):
        line = text.encode(errors="surrogateescape")
        try:
            if id := tool_id_in(line):
                tools[id] = line
            elif text.strip():
                yield decode_bundle(unpacked(line, tools.get))
        except Refusal as refusal:
            raise Refusal(f"{path}, line {number}: {refusal}") from None


class FileFormat(NamedTuple):
    """`pack` prepares some tasks, perhaps in another process, for the function that `writer` yields."""

    pack: Callable[[Sequence[Bundle]], Any]
    writer: Callable[[BinaryIO], AbstractContextManager[Callable[[Any], object]]]
    lines: Callable[[Path], Iterator[str]]


def _pack_lines(tasks: Sequence[Bundle]) -> bytes:
    return b"".join([encode(task) + b"\n" for task in tasks])


def _lines_writer(file: BinaryIO) -> AbstractContextManager[Callable[[Any], object]]:
    return nullcontext(file.write)


def _text_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as lines:
        yield from lines


def _pack_table(tasks: Sequence[Bundle]) -> Any:
    """What the model sees has columns of its own; only `task` holds the answers."""
    import pyarrow as pa

    texts = {
        "task_id": [task.task_id for task in tasks],
        "arm_id": [task.arm_id for task in tasks],
        "split": [task.split for task in tasks],
        "messages": [dumps(task.messages()) for task in tasks],
        "tools": [dumps([tool.definition() for tool in task.tools]) for task in tasks],
        "task": [dumps(task) for task in tasks],
    }
    columns = {name: pa.array(values, pa.string()) for name, values in texts.items()}
    return pa.table({"seed": pa.array([task.seed for task in tasks], pa.int64()), **columns})


@contextmanager
def _table_writer(file: BinaryIO) -> Iterator[Callable[[Any], object]]:
    from pyarrow.parquet import ParquetWriter

    # Statistics of long texts are of no use, and are held in memory until the file is closed.
    options = {"compression": "zstd", "use_dictionary": False, "write_statistics": ["seed"]}
    with ParquetWriter(file, _pack_table(()).schema, **options) as writer:
        yield writer.write_table


def _table_lines(path: Path) -> Iterator[str]:
    from pyarrow import ArrowInvalid
    from pyarrow.parquet import ParquetFile

    try:
        for batch in ParquetFile(path).iter_batches(256, columns=["task"]):
            yield from batch.column("task").to_pylist()
    except (ArrowInvalid, KeyError):
        raise Refusal(f"{path} is not a Parquet file of tasks; generate it again") from None


#: By file extension.
FILE_FORMATS = {
    "jsonl": FileFormat(_pack_lines, _lines_writer, _text_lines),
    "parquet": FileFormat(_pack_table, _table_writer, _table_lines),
}
