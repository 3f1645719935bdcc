"""Making a control arm: the lower level's task, at the higher level's length."""

from msgspec.structs import replace

from poisson_tasks.bundle import FILLER, PADDING, Bundle
from poisson_tasks.knobs import Draft, earlier_work
from poisson_tasks.knobs.history import neutral_text
from poisson_tasks.knobs.knob import Padding
from poisson_tasks.knobs.length import task_tokens
from poisson_tasks.knobs.world import RESERVED_READS


def pad(bundle: Bundle, draft: Draft, where: Padding | None, tokens: int) -> Bundle:
    """`bundle` lengthened to `tokens`, in the place that its dial names."""
    gap = tokens - task_tokens(bundle)
    bundle = replace(bundle, matched_tokens=tokens - min(gap, 0))
    if gap <= 0:
        return bundle
    if where == "history":
        return _pad_history(bundle, draft, gap)
    lengthen = (
        _pad_block if where == "block" and any(t.part == FILLER for t in bundle.tools) else _pad_request
    )
    # Where added text meets a user's own, tokens can merge; a second try makes up for that.
    padded = lengthen(bundle, gap)
    error = tokens - task_tokens(padded)
    return lengthen(bundle, max(gap + error, 1)) if error else padded


def _pad_history(bundle: Bundle, draft: Draft, gap: int) -> Bundle:
    readers = [tool for tool in bundle.tools if tool.part == FILLER and not tool.writes]
    reads = draft.world.reads(PADDING, readers[:RESERVED_READS])
    return replace(bundle, history=(*earlier_work(PADDING, gap, reads, bundle.idiom), *bundle.history))


def _pad_block(bundle: Bundle, gap: int) -> Bundle:
    places = [place for place, tool in enumerate(bundle.tools) if tool.part == FILLER]
    tools = list(bundle.tools)
    for turn, place in enumerate(places):
        share = gap // len(places) + (turn < gap % len(places))
        tools[place] = replace(tools[place], description=tools[place].description + neutral_text(share))
    return replace(bundle, tools=tuple(tools))


def _pad_request(bundle: Bundle, gap: int) -> Bundle:
    return replace(bundle, spans={PADDING: neutral_text(gap).lstrip()} | bundle.spans)
