"""The option that chooses a weighted mix of arms, and when the recommended one is taken unasked."""

from dataclasses import replace
from typing import Any

import click

from poisson_tasks.cli.selection import Selection, select
from poisson_tasks.cli.session import Session
from poisson_tasks.knobs import arm_id
from poisson_tasks.tasks import Mix
from poisson_tasks.tasks.mix import RECOMMENDED, recommendation

mix_option = click.option(
    "--mix",
    multiple=True,
    metavar="ID=WEIGHT",
    help=f'An arm of a mix, which has one task for each seed, or "{RECOMMENDED}". Repeatable.',
)


def select_mix(session: Session, terms: tuple[str, ...], **options: Any) -> tuple[Selection, Mix | None]:
    """What the options choose, and the mix of `terms` if there are any."""
    if not terms:
        return select(session, **options), None
    if options["arm"] or options["knob"] or options["controls"]:
        raise click.UsageError("--mix takes the place of --arm, --knob and --controls")
    mix = Mix.parse(terms)
    chosen = select(session, **options | {"arm": tuple(dict.fromkeys(map(arm_id, mix.arms)))})
    like = chosen.arms[0]
    arms = [
        replace(arm, strictness=like.strictness, split=like.split, generator_version=like.generator_version)
        for arm in mix.arms
    ]
    return chosen, Mix(tuple(arms), mix.weights)


def leaves_the_arms_open(session: Session, **options: Any) -> bool:
    """Whether nothing speaks against the recommended mix: no arm, dial, own tools or other world.

    A recipe does not, since it says what to measure.
    """
    from poisson_tasks.runs import load_settings

    settings = load_settings(session.config, required=session.config_named)
    named = [options[name] for name in ("arm", "knob", "levels", "controls")]
    if any(named) or settings.measure.arms or settings.measure.knob:
        return False
    if world := options["world"]:
        return bool(world == recommendation().world)
    return bool(options["world_file"]) or (
        settings.own is None and settings.tasks.world in (None, recommendation().world)
    )
