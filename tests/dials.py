"""The installed dials, by the world that carries them."""

from poisson_tasks.knobs import ArmSpec
from poisson_tasks.knobs.worlds import carries
from poisson_tasks.registry import installed


def dials_on(world):
    registry = installed()
    return {
        name: knob
        for name, knob in registry.knobs.items()
        if carries(registry.worlds[world], ArmSpec(name, knob.levels[0]), registry)
    }
