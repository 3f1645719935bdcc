"""`serve --openenv`: serve episodes to a trainer until the command is stopped."""

import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import click

from poisson_tasks.cli.mixing import leaves_the_arms_open, mix_option, select_mix
from poisson_tasks.cli.session import Session
from poisson_tasks.cli.verb import FILE, Exit, options
from poisson_tasks.errors import Refusal
from poisson_tasks.files import read_text, replacing
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.knobs.arm import BASE
from poisson_tasks.tasks import Curriculum, Mix
from poisson_tasks.tasks.mix import RECOMMENDED

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager

_PORT: Final = 8000
_SECONDS_BETWEEN_SAVES: Final = 30
_OWN_OPTIONS: Final = ("host", "port", "mix", "curriculum", "curriculum_file")
#: The options of `serve` that choose tasks. The seeds are not among them, since a client gives those.
_CHOOSING: Final = ("arm", "world", "world_file", "knob", "levels", "controls", "split", "generator_version")

openenv_options = options(
    click.option("--openenv", is_flag=True, help="Serve episodes to a trainer, by OpenEnv's protocol."),
    click.option("--host", metavar="ADDRESS", help="With --openenv: where to listen. [default: 127.0.0.1]"),
    click.option("--port", type=click.IntRange(0, 65535), help=f"0 is any free port. [default: {_PORT}]"),
    mix_option,
    click.option(
        "--curriculum", metavar="DIALS", help="Follow the policy's level on these, as in hops,depth."
    ),
    click.option("--curriculum-file", type=FILE, help="Keep the curriculum's state here, and go on from it."),
)


def served_openenv(session: Session, typed: dict[str, Any], *others: Any) -> Exit | None:
    """Serve until stopped, if `--openenv` is among `typed`. If not, its options are taken out of `typed`.

    `others` are the values of the rest of the verb's options, which do not go with it.
    """
    own = {name: typed.pop(name) for name in _OWN_OPTIONS}
    if not typed.pop("openenv"):
        if given := [name for name, value in own.items() if value not in (None, ())]:
            raise click.UsageError(f"--{given[0].replace('_', '-')} needs --openenv")
        return None
    choosing = {name: typed.pop(name) for name in _CHOOSING}
    if any(others) or any(typed.values()):
        raise click.UsageError(
            "--openenv takes no agent, seeds or options of a run; its client gives the seeds"
        )
    choosing["split"] = choosing["split"] or "train"
    return _serve(session, **own, **choosing)


def _serve(
    session: Session,
    host: str | None,
    port: int | None,
    mix: tuple[str, ...],
    curriculum: str | None,
    curriculum_file: Path | None,
    **choosing: Any,
) -> Exit:
    import asyncio

    from poisson_tasks.openenv.dealer import Dealer
    from poisson_tasks.openenv.server import LOOPBACK, serve_openenv

    dials = [name.strip() for name in curriculum.split(",")] if curriculum is not None else []
    if dials and (mix or any(choosing[name] for name in ("arm", "knob", "controls"))):
        raise click.UsageError("--curriculum takes the place of --mix, --arm, --knob and --controls")
    if curriculum_file and not dials:
        raise click.UsageError("--curriculum-file needs --curriculum")
    if dials:
        choosing["arm"] = (BASE,)
    elif not mix and leaves_the_arms_open(session, **choosing):
        mix = (RECOMMENDED,)
    chosen, mixed = select_mix(session, mix, **choosing)
    tasks: Mix | Curriculum = mixed or Mix(tuple(chosen.arms), (1.0,) * len(chosen.arms))
    save = None
    if dials:
        tasks = Curriculum(dials, source=chosen.settings.open_source(), split=choosing["split"])
        save = _kept_in(curriculum_file, tasks) if curriculum_file else None
    server = serve_openenv(
        Dealer(tasks, chosen.source),
        host or LOOPBACK,
        _PORT if port is None else port,
        max_model_calls=chosen.settings.limits.max_model_calls,
    )
    asyncio.run(_until_stopped(session, server, save))
    return Exit.DONE


def _kept_in(file: Path, curriculum: Curriculum) -> Callable[[], None]:
    """Load the curriculum from `file` if that exists, and return what saves it there."""
    if file.exists():
        try:
            curriculum.load_state_dict(loads(read_text(file)))
        except (ValueError, Refusal) as fault:
            raise Refusal(f"{file} cannot be gone on from: {fault}") from None

    def save() -> None:
        with replacing(file) as written:
            written.write(encode(curriculum.state_dict()) + b"\n")

    save()
    return save


async def _until_stopped(
    session: Session, server: "AbstractAsyncContextManager[str]", save: Callable[[], None] | None
) -> None:
    import asyncio

    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with server as url:
        session.result(f"Serving OpenEnv at {url}. Ctrl-C ends.", {"url": url})
        while not stopped.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stopped.wait(), _SECONDS_BETWEEN_SAVES)
            if save:
                save()
