"""Fills in the parts of the manual that come from the code: those marked `<!-- generated: NAME -->`, and the
output of commands."""

import argparse
import copy
import importlib
import inspect
import re
from functools import cache
from pathlib import Path
from typing import get_origin

import click
from pydantic import BaseModel

from gallery import first_task, gallery, hops_levels
from poisson_tasks import bundle
from poisson_tasks.arms import knob_status
from poisson_tasks.cli import main
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import MATERIALS, ArmSpec, Draft, Knob, Plan, Route, World, arm_id
from poisson_tasks.knobs.pins import OTHER_ROWS
from poisson_tasks.knobs.rows import ROWS
from poisson_tasks.knobs.worlds import carries
from poisson_tasks.registry import installed
from poisson_tasks.runs import Settings, recipes
from poisson_tasks.serving import LiveEpisode
from poisson_tasks.tasks import contrasts, control_arms
from sessions import with_output

DOCS = Path(__file__).parent
CORE = DOCS.parent / "core"
#: The modules that python.md lists, and the further ones that plugins are written with. "." is the package.
MODULES = "arms tasks outcomes own runs cards registration search export openenv serving testing"
PLUGIN_MODULES = (
    ". knobs bundle engine draws schemas registry cards.tables text jsontext tomltext files errors"
)
STORE_PARTS = "Store Entity Reference Operation Filter Paging Guard Place Limit Transfer Effect Change Leeway"
GENERATED = re.compile(r"<!-- generated: (\w+) -->.*?<!-- end -->", re.DOTALL)
#: A comment that describes the constant or the field below it.
DESCRIBED = re.compile(r"((?:^ *#: .*\n)+) *(?:self\.)?(\w+)(?=[:=]| =)", re.MULTILINE)


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def summary(thing):
    return " ".join(inspect.cleandoc(thing.__doc__ or "").split("\n\n")[0].split())


def dials():
    def row(knob):
        arms = [ArmSpec(knob.name, level) for level in knob.levels]
        control = "".join(f"`{arm_id(arm)}`" for arm in control_arms(arms)) or "none"
        worlds = [name for name, world in installed().worlds.items() if carries(world, arms[0], installed())]
        levels = " ".join(map(str, knob.levels))
        return knob.name, knob.varies, levels, f"`{arm_id(arms[-1])}`", control, ", ".join(worlds)

    heads = ["dial", "varies", "standard levels", "an arm", "control arm", "worlds"]
    return table(heads, map(row, installed().knobs.values()))


def measured():
    rows = [(name, status["says"]) for name, status in knob_status()["knobs"].items()]
    return table(["dial", "published cards"], [row for row in rows if row[1] != "not measured"])


def recipe_table():
    def row(name, recipe):
        arms = recipe.specs(installed())
        plain = contrasts(arm for arm in arms if arm.control is None)
        held = [f" with `{arm_id(group[0]).partition(',')[2]}`" * bool(group[0].held) for group in plain]
        listed = [
            f"{g[0].knob} {' '.join(str(arm.level) for arm in g)}{h}"
            for g, h in zip(plain, held, strict=True)
        ]
        listed += [f"`{arm_id(arm)}`" for arm in arms if arm.control is not None]
        return (
            name,
            recipe.about,
            ", ".join(listed) * (not recipe.every_dial),
            f"{recipe.tasks_per_level} x {recipe.attempts}",
        )

    return table(
        ["recipe", "measures", "arms", "tasks x attempts"], [row(*item) for item in recipes().items()]
    )


def pins():
    rows = [(f"`{row.name}`", row.says, ", ".join(f"`{name}`" for name in row.follows)) for row in ROWS]
    return table(
        ["row", "pins", "dragged along by"],
        rows + [(f"`{name}`", says, "") for name, says in OTHER_ROWS.items()],
    )


def commands():
    root = click.Context(main, info_name="poisson-tasks", terminal_width=104, help_option_names=[])
    common = {option.name for option in main.params}
    pages = []
    for name in main.list_commands(root):
        command = copy.copy(main.get_command(root, name))
        command.params = [option for option in command.params if option.name not in common]
        pages.append(f"## {name}\n\n```text\n{click.Context(command, root, name).get_help()}\n```")
    return "\n\n".join(pages)


def settings(model=Settings, above=(), repeated=False):
    rows, tables = [], []
    for name, field in model.model_fields.items():
        key = field.alias or name
        kinds = (field.annotation, *getattr(field.annotation, "__args__", ()))
        inner = [kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, BaseModel)]
        # A variant's tables are those of the same name above it.
        inner = [] if above == ("variant",) else inner
        tables += [settings(kind, (*above, key), get_origin(field.annotation) is list) for kind in inner]
        if field.description:
            shown = (
                ""
                if field.default_factory or field.default in (None, "", [], {})
                else f"`{field.default!r}`".replace("'", '"').lower()
            )
            rows.append((f"`{key}`", "required" if field.is_required() else shown, field.description))
    title = ("[[{}]]" if repeated else "[{}]").format(".".join(above))
    heading = f"## {title}\n\n{summary(model)}\n\n" if above else ""
    return "\n\n".join([heading + table(["key", "default", "meaning"], rows), *tables])


def entry(name, thing):
    if not inspect.isfunction(thing):
        return f"`{name}`", summary(thing) if inspect.isclass(thing) else ""
    signature = inspect.signature(thing)
    bare = [
        parameter.replace(
            annotation=parameter.empty,
            default=parameter.empty if parameter.default is parameter.empty else ...,
        )
        for parameter in signature.parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    return f"`{name}{inspect.Signature(bare)}`".replace("=Ellipsis", "="), summary(thing)


def described(source):
    return {name: " ".join(said.replace("#:", "").split()) for said, name in DESCRIBED.findall(source)}


def constants(module):
    """The comments on a module's constants and type aliases, wherever in core they are defined."""
    folder = Path(module.__file__).parent
    nearest_last = sorted(
        CORE.rglob("*.py"), key=lambda path: (folder in path.parents, str(path) == module.__file__)
    )
    return {name: said for path in nearest_last for name, said in top_level(path).items()}


@cache
def top_level(path):
    return described(re.sub(r"^ +.*\n", "", path.read_text(), flags=re.MULTILINE))


def python(modules):
    sections = []
    for name in modules.split():
        module = importlib.import_module(f"poisson_tasks.{name}".rstrip("."))
        own = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        ]
        comments, rows = constants(module), []
        for key in getattr(module, "__all__", [*top_level(Path(module.__file__)), *own]):
            called, about = entry(key, inspect.unwrap(getattr(module, key)))
            if key[0] != "_" and (about := about or comments.get(key)):
                rows.append((called, about))
        sections.append(f"### {module.__name__}\n\n{summary(module)}\n\n{table(['name', 'is'], rows)}")
    return "\n\n".join(sections)


def methods(kind):
    members = {name: value for base in reversed(kind.__mro__[:-1]) for name, value in vars(base).items()}
    functions = {name: getattr(v, "fget", getattr(v, "__func__", v)) for name, v in members.items()}
    rows = [entry(n, f) for n, f in functions.items() if n[0] != "_" and inspect.isfunction(f) and f.__doc__]
    return table([kind.__name__, "does"], [(call.replace("()", ""), does) for call, does in rows])


def fields(*kinds):
    """A table for each class, of its fields in order."""
    tables = []
    for kind in kinds:
        comments = described(inspect.getsource(kind))
        rows = [(f"`{name}`", comments.get(name, "")) for name in {**kind.__annotations__, **comments}]
        tables.append(f"**{kind.__name__}**. {summary(kind)}\n\n{table(['field', 'is'], rows)}")
    return "\n\n".join(tables)


def materials():
    worlds = installed().worlds
    rows = [
        (f"`{name}`", what, ", ".join(world for world in worlds if name in worlds[world].supplies))
        for name, what in MATERIALS.items()
    ]
    return table(["material", "is", "supplied by"], rows)


SECTIONS = {
    "first_task": first_task,
    "gallery": gallery,
    "hops_levels": hops_levels,
    "dials": dials,
    "measured": measured,
    "recipes": recipe_table,
    "pins": pins,
    "commands": commands,
    "settings": settings,
    "python": lambda: python(MODULES),
    "plugin_modules": lambda: python(PLUGIN_MODULES),
    "materials": materials,
    "draws": lambda: methods(Draws),
    "script_fields": lambda: fields(bundle.Tool, bundle.Step, bundle.Answer),
    "store_fields": lambda: fields(*(getattr(bundle, name) for name in STORE_PARTS.split())),
    "world_fields": lambda: fields(World, Plan, Route),
    "live_episode": lambda: methods(LiveEpisode),
    "knob": lambda: methods(Knob),
    "draft": lambda: methods(Draft),
    "world": lambda: methods(World),
}


def regenerated(page):
    def fill(found):
        return f"<!-- generated: {found[1]} -->\n{SECTIONS[found[1]]()}\n<!-- end -->"

    return with_output(re.sub(GENERATED, fill, page.read_text()))


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    for page in [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]:
        page.write_text(regenerated(page))
