"""`plugins`: list what the installed plugins offer."""

from typing import Any

from poisson_tasks.cli.session import Session, wrapped
from poisson_tasks.cli.verb import Exit, verb
from poisson_tasks.knobs import Knob
from poisson_tasks.registry import Catalog, installed
from poisson_tasks.text import counted

_BUILT_IN = "poisson-tasks-framework"


@verb("plugins", "plugins", "plugins --json")
def command(session: Session) -> Exit:
    """List the installed dials, worlds, tool formats, providers, exporters, card formats and adapters.

    A plugin that did not load is named with the reason, and the exit code is then 4.
    """
    registry = installed()
    broken = [plugin for plugin in registry.plugins if plugin.problem]
    catalogs: dict[str, Catalog[Any]] = {
        "knobs": registry.knobs,
        "worlds": registry.worlds,
        "sources": registry.sources,
        "providers": registry.providers,
        "exporters": registry.exporters,
        "renderers": registry.renderers,
        "adapters": registry.adapters,
    }
    line = f"{counted(len(registry.plugins) - len(broken), 'plugin')} loaded"
    data = {kind: list(catalog) for kind, catalog in catalogs.items()} | {"plugins": registry.plugins}
    session.result(f"{line}, and {len(broken)} did not." if broken else f"{line}.", data)
    for catalog in catalogs.values():
        session.say(f"\n{catalog.kind.capitalize()}s", bold=True)
        for name, item in catalog.items():
            owner = catalog.owners[name]
            origin = "" if owner.package == _BUILT_IN else f"  [{owner.package} {owner.version}]"
            session.say(wrapped(f"{name:<18} {_about(item)}{origin}", first="  ", rest=" " * 21))
    for plugin in broken:
        session.error(f"the plugin {plugin.name} of {plugin.package} did not load: {plugin.problem}")
    return Exit.CHECK_FAILED if broken else Exit.DONE


def _about(item: object) -> str:
    if isinstance(item, Knob):
        return f"{item.varies}: {' '.join(f'{item.prefix}{level}' for level in item.levels)}"
    return str(getattr(item, "title", "") or getattr(item, "description", ""))
