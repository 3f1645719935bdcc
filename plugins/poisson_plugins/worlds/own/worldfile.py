"""world.toml: reading it, filling in what it lacks by inference, and writing it out."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from poisson_plugins.worlds.own.inference import infer
from poisson_plugins.worlds.own.profile import WORLD_FORMAT_VERSION, Profile, Table, Thing, Use
from poisson_tasks import Refusal
from poisson_tasks.errors import suggest
from poisson_tasks.own import OwnTool, ToolSet
from poisson_tasks.tomltext import parse_toml, place_in

_TABLES: dict[str, type[Table]] = {"tool": Use, "entity": Thing}
_NAME_LINE = r"(?m)^name *=.*\n?"
_HEADER = f"""\
# What your tools are for. Requests are worded from this file and never from the descriptions under test,
# so correct it, and commit it. `poisson-tasks doctor` checks it, and `doctor --fix` adds new tools.
#
#   ask       what a person would say, with {{it}} for the record
#   does      list, get or read; or create, update, delete or act, which write
#   guessed   the file does not say whether it writes: check `does`, then remove this line
#   key       the argument that names a record of `entity`; `refers` has those that name others
#   needs     optional arguments that every request states
#   options   optional arguments that a request may state
#   examples  values to draw from; a tool is not asked for while a required one is []
#   lists     whether a list that is sent "replaces" the record's, "merges" with it or "appends" to it
#   skip = true asks for the tool no more, and hide = true does not even offer it.
#   If you rename a tool, keep its heading and add name = "the_new_name": runs then still pair.
version = {WORLD_FORMAT_VERSION}

[fixed]  # arguments that your application supplies, as in app_id = "A123"
"""


class Understanding(NamedTuple):
    """A set's tools by their jobs, with their profile and with how that differs from the file's."""

    tools: dict[str, OwnTool]
    profile: Profile
    #: The jobs that the file lacks, those whose tool is gone, and those whose tool has a new name.
    added: list[str]
    gone: list[str]
    renamed: list[str]


def understand(toolset: ToolSet) -> Understanding:
    """What the set's world file says, and for all that it does not, what can be inferred."""
    written = _read(toolset)
    unclaimed = {_job_name(tool, toolset): tool for tool in toolset.tools}
    tools = {
        job: unclaimed.pop(u.name or job) for job, u in written.tool.items() if (u.name or job) in unclaimed
    }
    gone = [job for job in written.tool if job not in tools]
    if not unclaimed:
        return Understanding(
            tools, replace(written, tool={job: written.tool[job] for job in tools}), [], gone, []
        )
    inferred = infer({_job_name(tool, toolset): tool for tool in toolset.tools})
    uses, renamed = {job: written.tool[job] for job in tools}, []
    for job in list(gone):
        if name := _new_name(written.tool[job], {name: inferred.tool[name] for name in unclaimed}, unclaimed):
            tools[job], uses[job] = unclaimed.pop(name), replace(written.tool[job], name=name)
            gone.remove(job)
            renamed.append(job)
    added = []
    for name, tool in unclaimed.items():
        added.append(job := name + "_" * (name in written.tool))
        tools[job], uses[job] = tool, replace(inferred.tool[name], name=name if job != name else "")
    fixed = written.fixed if toolset.world_text else inferred.fixed
    profile = replace(written, fixed=fixed, entity=inferred.entity | written.entity, tool=uses)
    return Understanding(tools, profile, added, gone, renamed)


def _job_name(tool: OwnTool, toolset: ToolSet) -> str:
    return tool.own_name if toolset.spellings[tool.own_name] is tool else tool.name


def _new_name(old: Use, new: dict[str, Use], tools: dict[str, OwnTool]) -> str:
    """The one new tool that is plainly a tool that is gone, if there is one."""
    arguments = {path.partition(".")[0] for path in (old.key, *old.refers, *old.examples) if path}
    able = {n: use for n, use in new.items() if arguments <= tools[n].parameters["properties"].keys()}
    same_words = [name for name, use in able.items() if use.ask == old.ask]
    same_work = [
        name for name, u in able.items() if (u.does, u.entity, u.key) == (old.does, old.entity, old.key)
    ]
    # Two acts on one entity are as likely to be different ones.
    alike = same_words or (same_work if old.does not in ("act", "read") else [])
    return alike[0] if len(alike) == 1 else ""


def refusal(toolset: ToolSet, keys: tuple[str, ...], cure: str) -> Refusal:
    """The refusal for a mistake in the set's world file."""
    return Refusal(
        f"{place_in(Path(toolset.world_path), toolset.world_text, keys).removesuffix(': ')}: {cure}"
    )


def _read(toolset: ToolSet) -> Profile:
    document = parse_toml(toolset.world_text, Path(toolset.world_path))
    if document.get("version", WORLD_FORMAT_VERSION) != WORLD_FORMAT_VERSION:
        cure = f"this release reads version {WORLD_FORMAT_VERSION}; write that with no quotes, or upgrade"
        raise refusal(toolset, ("version",), cure)
    try:
        return msgspec.convert(document, Profile)
    except msgspec.ValidationError:
        parts: list[tuple[tuple[str, ...], Any, type[Table]]] = [
            ((heading, name), table, kind)
            for heading, kind in _TABLES.items()
            if isinstance(document.get(heading), dict)
            for name, table in document[heading].items()
        ]
        for part in parts:
            _check(toolset, *part)
        _check(toolset, (), document, Profile)
        raise


def _check(toolset: ToolSet, keys: tuple[str, ...], table: Any, kind: type[Table]) -> None:
    if not isinstance(table, dict):
        raise refusal(toolset, keys, "should be a table, under a heading of its own")
    for key, value in table.items():
        if key not in kind.__struct_fields__:
            raise refusal(toolset, (*keys, key), f"unknown key; {suggest(key, kind.__struct_fields__)}")
        try:
            msgspec.convert({key: value}, kind)
        except msgspec.ValidationError:
            raise refusal(toolset, (*keys, key), f"should be {_FORMS.get(key, 'text, in quotes')}") from None


_FORMS = {
    "does": "list, get, read, create, update, delete or act, in quotes",
    "examples": 'a list for each argument, as in examples.size = ["small", "large"]',
    "refers": 'an entity for each argument, as in refers.user_id = "user"',
    "lists": 'replaces, merges or appends for each argument, as in lists.labels = "replaces"',
    "fixed": "a table of texts and whole numbers",
    "hops": "1, 2 or 3",
    **dict.fromkeys(("needs", "options", "shows"), "a list of names in quotes"),
    **dict.fromkeys(("guessed", "skip", "hide"), "true or false, with no quotes"),
    **dict.fromkeys(("tool", "entity"), "tables, each under a heading of its own"),
}


def file_text(toolset: ToolSet, understood: Understanding) -> str:
    """The set's world file with all that it lacks. No line that it has is lost."""
    profile, text = understood.profile, toolset.world_text
    written = _read(toolset)
    if not text:
        text = _HEADER + "".join(f"{_key(name)} = {_toml(value)}\n" for name, value in profile.fixed.items())
    for job in understood.renamed:
        text = _with_name(text, job, profile.tool[job].name)
    used = {entity for job in understood.added for entity in _entities(profile.tool[job], profile)}
    things = {name: thing for name, thing in profile.entity.items() if name in used - written.entity.keys()}
    tables = [_table("entity", name, thing) for name, thing in things.items() if thing != Thing()]
    tables += [_table("tool", job, profile.tool[job]) for job in understood.added]
    return "\n".join([text.rstrip("\n") + "\n", *tables]) if tables else text


def _with_name(text: str, job: str, name: str) -> str:
    """`text` with `name` as the first line of a job's table, in place of any that it had."""
    heading = re.search(rf"""(?m)^\[tool\.["']?{re.escape(job)}["']?\].*\n""", text)
    if heading is None:
        return text
    table, mark, rest = text[heading.end() :].partition("\n[")
    return f"{text[: heading.end()]}name = {_toml(name)}\n{re.sub(_NAME_LINE, '', table)}{mark}{rest}"


def _entities(use: Use, profile: Profile) -> list[str]:
    named = [use.entity, *use.refers.values(), *use.shows]
    return [*named, *(above for entity in named for above in profile.ancestors(entity))]


def _table(heading: str, name: str, table: Table) -> str:
    lines = [f"[{heading}.{_key(name)}]"]
    said = msgspec.to_builtins(table)
    for key in table.__struct_fields__:
        value = getattr(table, key) if key == "does" else said.get(key)
        if isinstance(value, dict):
            needed = {name: "  # needs an example" * (not inner) for name, inner in value.items()}
            lines += [f"{key}.{_key(name)} = {_toml(inner)}{needed[name]}" for name, inner in value.items()]
        elif value:
            lines.append(f"{key} = {_toml(value)}")
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(k)} = {_toml(v)}' for k, v in value.items() if v is not None)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_toml(item) for item in value if item is not None)}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
