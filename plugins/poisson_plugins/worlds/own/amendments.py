"""A profile with what the settings add to it: effects, intents and flows. Its names are checked here too."""

from unicodedata import normalize

from msgspec.structs import replace

from poisson_plugins.worlds.own.inference import subject_of_a_create
from poisson_plugins.worlds.own.inference.draft import can_be_a_key
from poisson_plugins.worlds.own.inference.naming import CODE
from poisson_plugins.worlds.own.inference.sentences import as_command
from poisson_plugins.worlds.own.inference.subjects import with_subject
from poisson_plugins.worlds.own.profile import Profile, Thing, Use
from poisson_plugins.worlds.own.slots import Slots
from poisson_plugins.worlds.own.worldfile import Understanding, refusal
from poisson_tasks.errors import suggest
from poisson_tasks.own import Flow, OwnTool, ToolSet
from poisson_tasks.schemas import gist


def amended(toolset: ToolSet, understood: Understanding) -> Profile:
    """The profile that tasks are drawn from."""
    profile, tools = understood.profile, understood.tools
    for job, use in profile.tool.items():
        _check(toolset, job, use, profile)
    _check_spellings(toolset, profile)
    things = {
        _noun(name): replace(thing, within=_noun(thing.within)) for name, thing in profile.entity.items()
    }
    uses = {job: _as_marked(_plain(use, profile), tools[job]) for job, use in profile.tool.items()}
    profile = replace(profile, entity=things, tool=uses)
    jobs = {tool.name: job for job, tool in tools.items()}
    for flow in toolset.flows:
        _follow(flow, jobs[flow.source], jobs[flow.target], uses, things)
    for job, use in uses.items():
        if intent := tools[job].intent:
            named = list(use.refers.values()) if use.does == "create" else []
            subject = use.entity if use.key else subject_of_a_create(named, profile.ancestors(use.entity))
            words = intent if "{it}" in intent else as_command(intent.rstrip("."))
            uses[job] = replace(use, ask=with_subject(words, subject, use.does == "create"))
    return profile


def _noun(name: str) -> str:
    return name.replace("_", " ")


def _plain(use: Use, profile: Profile) -> Use:
    """`use` with spaces in its entities, and with no reference by an argument that is fixed."""
    refers = {path: _noun(entity) for path, entity in use.refers.items() if path not in profile.fixed}
    return replace(use, entity=_noun(use.entity), refers=refers, shows=tuple(map(_noun, use.shows)))


def _as_marked(use: Use, tool: OwnTool) -> Use:
    if not tool.is_marked:
        return use
    if use.writes == (tool.effect == "write"):
        return replace(use, guessed=False)
    return replace(
        use, guessed=False, does="read" if use.writes else "act", entity=use.entity * bool(use.key)
    )


def _check(toolset: ToolSet, job: str, use: Use, profile: Profile) -> None:
    """Refuse what is a slip of the pen. What a changed schema can bring about is only reported."""
    at = ("tool", job)
    if not use.ask.strip() and not (use.skip or use.hide):
        raise refusal(toolset, at, 'it has no ask; add what a person would say, as in ask = "cancel {it}"')
    if set("{}") & set(use.ask.replace("{it}", "", 1)):
        raise refusal(toolset, (*at, "ask"), "only {it} may stand in braces, and once; remove the others")
    if (use.key or use.does in ("list", "create")) and not use.entity:
        raise refusal(toolset, at, 'it has no entity; add the kind of record, as in entity = "order"')
    if use.does in ("get", "update", "delete") and not use.key:
        raise refusal(toolset, at, 'it has no key; add the argument that names the record, as in key = "id"')
    for shown in use.shows:
        if profile.entity.get(shown, Thing()).within != use.entity:
            cure = suggest(
                shown, [name for name, thing in profile.entity.items() if thing.within == use.entity]
            )
            raise refusal(toolset, (*at, "shows"), f"no entity {shown!r} lies within {use.entity}; {cure}")


def _check_spellings(toolset: ToolSet, profile: Profile) -> None:
    """Refuse an entity that is written in two ways, such as "order" and "Order", and so would be two."""
    named: list[tuple[tuple[str, ...], str]] = [(("entity", name), name) for name in profile.entity]
    for job, use in profile.tool.items():
        named.append((("tool", job, "entity"), use.entity))
        named += [(("tool", job, "refers"), entity) for entity in use.refers.values()]
    named += [(("entity", name, "within"), thing.within) for name, thing in profile.entity.items()]
    spellings: dict[str, str] = {}
    for at, name in named:
        plain = normalize("NFKC", _noun(name)).casefold().strip(". ")
        if (other := spellings.setdefault(plain, _noun(name))) != _noun(name):
            raise refusal(toolset, at, f"{name!r} is written {other!r} elsewhere; write both alike")


def _follow(flow: Flow, source: str, target: str, uses: dict[str, Use], things: dict[str, Thing]) -> None:
    """Have the target's argument name a record of the kind that the source makes or shows."""
    giver, taker = uses[source], uses[target]
    is_known = giver.entity and giver.entity == (taker.entity if taker.key == flow.parameter else None)
    is_placed = flow.parameter in (taker.key, *taker.refers)
    if giver.does == "read" or (is_placed and not giver.writes) or (is_known and giver.key):
        return
    if giver.writes and giver.does != "create":
        taken = taker.entity if taker.key == flow.parameter else taker.refers.get(flow.parameter)
        made = taken or gist(str(flow.field[-1])).rpartition(" ")[0] or f"{gist(source)} result"
        refers = ({giver.key: giver.entity} if giver.key else {}) | giver.refers
        uses[source] = giver = replace(giver, does="create", entity=made, key="", refers=refers)
    things.setdefault(giver.entity, Thing())
    if taker.key == flow.parameter and taker.entity == giver.entity:
        return
    refers = {path: entity for path, entity in taker.refers.items() if path != flow.parameter}
    if taker.does in ("create", "list"):
        uses[target] = replace(taker, refers={flow.parameter: giver.entity} | refers)
        return
    refers |= {taker.key: taker.entity} if taker.key not in ("", flow.parameter) else {}
    ask = taker.ask if taker.key in ("", flow.parameter) else taker.ask.replace("{it}", f"the {taker.entity}")
    does = "act" if taker.writes else "read"
    uses[target] = replace(taker, does=does, entity=giver.entity, key=flow.parameter, refers=refers, ask=ask)


def flow_fault(toolset: ToolSet, flow: Flow) -> str | None:
    """Why tasks cannot use `flow`, whose tools and parameter exist, or None if they can."""
    if flow.source == flow.target:
        return "it leads from a tool to itself; name a later tool"
    slot = Slots(toolset.by_name[flow.target].schema).all.get(flow.parameter)
    if slot is None:
        return f"{flow.parameter} lies too deep, or within an optional object; name an argument further out"
    if CODE.fullmatch(gist(slot.name)) and gist(slot.name) != "code":
        return f"{flow.parameter} is run as code, which no answer's text should be; name an id"
    if not can_be_a_key(slot):
        return f"few values fit {flow.parameter}, so a model could guess it; name an argument such as an id"
    return None
