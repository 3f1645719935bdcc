"""`init`: write tasks.toml, from options and from questions."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from poisson_tasks import own, runs
from poisson_tasks.cli import questions
from poisson_tasks.cli.init_options import OPTIONS, settings_from, settings_options
from poisson_tasks.cli.listings import check_listing_options, listed_tools, listing_options
from poisson_tasks.cli.session import Session, wrapped
from poisson_tasks.cli.verb import Exit, verb
from poisson_tasks.errors import Refusal
from poisson_tasks.knobs import BASE, ArmSpec, arm_id
from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.registry import installed
from poisson_tasks.tasks import TaskSource, checked_tasks
from poisson_tasks.text import brief, counted

if TYPE_CHECKING:
    from poisson_tasks.own import Reading
    from poisson_tasks.runs import Settings

_WORLD_FILE = "world.toml"
#: The most lines on one topic that `init` prints of how the tools are understood.
_MOST_LINES = 6
#: How many dials a first look varies, in a world that cannot carry the default recipe.
_FIRST_DIALS = 3


@verb(
    "init",
    "init                                   asks a few questions",
    "init --yes --provider anthropic --recipe profile --spend-cap 5",
    "init --yes --provider ollama --model qwen3:8b --knob depth --levels 1,3,8",
    "init --yes --provider openai --own-file tools.json",
)
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and take the default for what is not given.")
@click.option(
    "--force", is_flag=True, help="Replace tasks.toml, but for keys that no option sets. Keep a .bak."
)
@click.option(
    "--check-key/--no-check-key",
    default=None,
    help="Try the endpoint and the key, which is free. [default: only when asking questions]",
)
@settings_options
@click.option("--no-price", is_flag=True, help="Treat the price as unknown, and cap the run in tokens.")
@listing_options
def command(
    session: Session, yes: bool, force: bool, check_key: bool | None, no_price: bool, **given: Any
) -> Exit:
    """Write tasks.toml: which model to run, and what to measure. No model is called."""
    if given["price"] and no_price:
        raise click.UsageError("give either --price or --no-price")
    check_listing_options(given)
    if session.config.exists() and not force:
        raise Refusal(f"{session.config} exists; edit it, or add --force to replace it and keep a .bak")
    asking = session.interactive and not yes
    if not (asking or yes or given["provider"]):
        raise Refusal("there is no terminal to ask on; give --provider, or --yes for the defaults")
    given |= {"price": False} if no_price else {}
    given = questions.ask_settings(given) if asking else given
    given |= listed_tools(session, given, yes, force)
    settings, reading, notes = prepare(session, given)
    if backup := save(session, settings):
        notes.insert(0, f"the old file is now {backup}")
    notes += notes_on(settings, online=asking and check_key is None)
    arms, episodes = settings.arms(), len(settings.seeds()) * settings.attempts()
    what = f"{counted(len(arms), 'arm')} and {counted(len(arms) * episodes, 'episode')}"
    data = {"path": session.config, "settings": settings.data(), "arms": list(map(arm_id, arms))}
    session.result(f"Wrote {session.config}: {settings.model.name}, on {what}", data | {"notes": notes})
    if reading:
        show_tools(session, reading)
    if settings.own and settings.own.world:
        session.say(f"Requests are worded from {settings.own.world}: read it, correct it, and commit it.")
    for note in notes:
        session.say(f"note: {note}", fg="yellow")
    if check_key and (problem := _unreachable(settings)):
        session.error(problem)
        return Exit.CHECK_FAILED
    session.say(f"\nNext: `{session.command('run')}` shows the plan and its cost, and asks before it starts.")
    return Exit.DONE


def prepare(session: Session, given: dict[str, Any]) -> tuple["Settings", "Reading | None", list[str]]:
    """The settings that the options give, with defaults filled in and a first task of each arm checked.

    Keys that no option sets, such as the salt, are kept from any earlier file. The notes say which.
    """
    from poisson_tasks.models.model import model_of
    from poisson_tasks.settings.keeping import with_kept_keys

    name = given.get("provider")
    provider = installed().providers.need(name) if name else questions.likeliest_provider()
    defaults = {
        "provider": provider.name,
        "model": provider.model,
        "api_key_env": provider.key_variable or None,
    }
    filled = {key: value for key, value in defaults.items() if given.get(key) is None}
    settings = settings_from(given | filled, session.config.parent)
    notes: list[str] = []
    if session.config.exists():
        settings, notes = with_kept_keys(
            settings, session.config, {(each.table, each.key) for each in OPTIONS}
        )
    model = model_of(settings)
    if provider.scripted or "decoding" in settings.data():
        provider.decoding(model.target)
    if settings.own and not (settings.own.world or settings.own.cases):
        settings = settings.changed(own={"world": _world_file_for(session, settings)})
    reading = settings.reading()
    source, measure = settings.task_source(reading=reading), settings.measure
    if not (measure.recipe or measure.knob or measure.arms or settings.cases_file()):
        settings = _first_look(settings, source)
    if reading and (coverage := source.world_for(()).coverage(reading.toolset)) and not coverage.asked:
        save_world(settings)  # The refusal that follows asks for examples, which go into that file.
    next(checked_tasks(source, settings.arms(), settings.seeds()))
    return settings, reading, notes


def save(session: Session, settings: "Settings") -> Path | None:
    """Write the settings file, whole or not at all, and return the backup of any earlier one."""
    from poisson_tasks.settings.writing import save_text, settings_text

    if settings.own and settings.own.world and not settings.path(settings.own.world).exists():
        save_world(settings)
    return save_text(session.config, settings_text(settings))


def save_world(settings: "Settings") -> bool:
    """Write the world file of the settings' tools, or add what it lacks. Says whether there was anything."""
    from poisson_tasks.settings.writing import save_text

    if not (settings.own and settings.own.world and (reading := settings.reading())):
        return False
    text = world_that_takes("tools").tools_file(reading.toolset)
    if not text or text == reading.toolset.world_text:
        return False
    save_text(settings.path(settings.own.world), text)
    return True


def _world_file_for(session: Session, settings: "Settings") -> str:
    """The usual name, unless a file of that name is a domain, or has a part in other settings here."""
    is_first = session.config.name == "tasks.toml"
    name = _WORLD_FILE if is_first else f"{session.config.stem}-{_WORLD_FILE}"
    path = settings.path(name)
    is_foreign = path.exists() and not (path.is_file() and b"[tool." in path.read_bytes())
    return f"tools-{name}" if is_foreign else name


def notes_on(settings: "Settings", online: bool = False) -> list[str]:
    """What a user should know of the model before running it. `online` tries the endpoint, for free."""
    from poisson_tasks.models.model import model_of

    model = model_of(settings)
    hosted = str(model.target.base_url).startswith("https")
    notes = [model.retired, _unreachable(settings, offline=not online)]
    if model.price is None and model.target.key_variable != "" and settings.model.price is None:
        notes.append(f"the price of {model} is not known, so runs are capped in tokens; --price gives one")
    if settings.model.api_key_env is None and model.target.key_variable == "" and hosted:
        notes.append("no key will be sent; if the endpoint wants one, name its variable as api_key_env")
    return [note for note in notes if note]


def show_tools(session: Session, reading: "Reading", most: int | None = _MOST_LINES) -> None:
    """Print what was read from a tool file, and how its tools are understood."""
    session.say(f"\n{own.summary(reading)}")
    for topic, lines in world_that_takes("tools").review(reading.toolset).items():
        for line in lines[:most]:
            session.say(wrapped(line if most is None else brief(line, 400), first=f"{topic}: "))
        if most and lines[most:]:
            session.say(f"{topic}: and {len(lines) - most:,} more, which `{session.command('doctor')}` lists")


def _first_look(settings: "Settings", source: TaskSource) -> "Settings":
    """The default recipe, or in a world that cannot carry it, the ends of a few dials that it can."""
    from poisson_tasks.runs.checkup import dial_reach
    from poisson_tasks.settings.cookbook import default_recipe

    default = settings.changed(measure={"recipe": default_recipe(settings.own is not None)})
    if settings.own or _builds(source, default.arms()):
        return default
    reach = dial_reach(source, settings.seeds()[0])
    arms: list[str] = []
    # In the order of the recipes, which put the most telling dials first.
    for knob in dict.fromkeys(
        name for each in runs.recipes().values() for name in each.sweep if name in reach
    ):
        levels = [level for level, obstacle in reach[knob].items() if obstacle is None]
        ends = [ArmSpec(knob, level) for level in levels[:1] + levels[-1:]]
        if len(levels) > 1 and len(arms) < 2 * _FIRST_DIALS and _builds(source, ends):
            arms += map(arm_id, ends)
    return settings.changed(measure={"arms": arms or [BASE]})


def _builds(source: TaskSource, arms: list[ArmSpec]) -> bool:
    try:
        return all(checked_tasks(source, arms, range(1, 11)))
    except Refusal:
        return False


def _unreachable(settings: "Settings", offline: bool = False) -> str | None:
    from poisson_tasks.models.model import model_of
    from poisson_tasks.runs.checkup import check_reachable

    try:
        check_reachable(model_of(settings), offline)
    except Refusal as refusal:
        return str(refusal)
    return None
