"""Measure how a folder of tool files is read.

For each file: how many of its tools are usable, how long it takes, whether providers would accept what
is shown, and whether it gives the same tools when saved in other ways.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from poisson_tasks import Refusal
from poisson_tasks.own import Document, OwnTool, ToolSet, read_tools
from poisson_tasks.own.shaping.walking import parts, types_of

#: The targets: the share of all tools that are usable, and the CPU time to read one file.
LEAST_SHARE = 0.98
MOST_SECONDS = 3


def tool_files(folder: Path) -> Iterator[Path]:
    """The tool files under `folder`. One whose `$ref`s name other files is taken to own its folder."""
    files = sorted(path for path in folder.iterdir() if path.suffix in (".json", ".jsonl", ".yaml", ".yml"))
    roots = [path for path in files if is_split(path) and re.search(rb"openapi|swagger", path.read_bytes())]
    yield from roots or files
    for inner in [] if roots else sorted(filter(Path.is_dir, folder.iterdir())):
        yield from tool_files(inner)


def is_split(path: Path) -> bool:
    return bool(re.search(rb"""\$ref["']?: *["']?[\w./-]+\.(json|ya?ml)\b""", path.read_bytes()))


def rejected(tool: OwnTool) -> Iterator[str]:
    """What a provider would refuse in `tool`."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool.name):
        yield "its name"
    if tool.parameters["type"] != "object" or tool.parameters.keys() & {"anyOf", "oneOf", "allOf", "not"}:
        yield "its root"
    for part in parts(tool.parameters):
        yield from (name for name in part.get("properties", ()) if not re.fullmatch(r"[\w.-]{1,64}", name))
        if "array" in types_of(part) and "items" not in part:
            yield "an array without items"


def backwards(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: backwards(value[key]) for key in reversed(value)}
    return list(map(backwards, value)) if isinstance(value, list) else value


def differing_twins(path: Path, toolset: ToolSet) -> Iterator[str]:
    """The other ways to save `path` that give other tools."""
    data = backwards(Document(path, path.name).data)
    twins = {
        "bom-crlf" + path.suffix: b"\xef\xbb\xbf" + re.sub(rb"\r?\n", b"\r\n", path.read_bytes()),
        "tabs-reordered.json": json.dumps(data, indent="\t").encode(),
        "twin.yaml": yaml.dump(data, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper)).encode(),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for part in filter(Path.is_file, path.parent.rglob("*")) if is_split(path) else ():
            copy = Path(scratch, part.relative_to(path.parent))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(part, copy)
        for name, content in twins.items():
            Path(scratch, name).write_bytes(content)
            twin = read_tools(Path(scratch, name), name=toolset.name).toolset
            if repr(twin) != repr(toolset):  # Unlike ==, this sees the order of keys.
                yield name


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of tool files")
    folder = parser.parse_args().folder
    files = usable = refused = 0
    faults = []
    print(f"{'file':<44} {'format':<8} {'usable':>6} {'refused':>7} {'flows':>5} {'CPU s':>6}")
    for path in tool_files(folder):
        files += 1
        started = time.process_time()
        try:
            reading = read_tools(path, name=path.stem)
        except Refusal as refusal:
            faults.append(f"refused: {refusal}")
            continue
        seconds, toolset = time.process_time() - started, reading.toolset
        usable, refused = usable + len(toolset.tools), refused + len(reading.refused)
        counts = f"{len(toolset.tools):>6} {len(reading.refused):>7} {len(toolset.flows):>5}"
        print(f"{path.name:<44} {toolset.format:<8} {counts} {seconds:>6.2f}")
        for name, reason in reading.refused:
            print(f"  refused {name}: {reason}")
        found = [
            f"a provider would refuse {tool.name}: {what}"
            for tool in toolset.tools
            for what in rejected(tool)
        ]
        found += [f"{twin} gives other tools" for twin in differing_twins(path, toolset)]
        found += [f"took over {MOST_SECONDS} s"] * (seconds > MOST_SECONDS)
        faults += [f"{path.name}: {fault}" for fault in found]
    share = usable / max(usable + refused, 1)
    print(
        f"{files} files, {usable:,} of {usable + refused:,} tools usable ({share:.1%}), {len(faults)} faults"
    )
    print(*faults, sep="\n", end="\n" * bool(faults))
    return int(bool(faults) or share < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
