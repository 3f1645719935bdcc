"""A task cut into pieces for the pin ledger: its fields, and its tools and steps by who added them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from poisson_tasks.bundle import FILLER, ROUTE, Bundle, Step
from poisson_tasks.jsontext import encode

#: What tells one arm from another, which `level.*` and `control.gap` check, and what follows from the rest.
_IDENTITY = ("task_id", "arm_id", "matched_tokens", "format_version")
_FIELDS = tuple(field for field in Bundle.__struct_fields__ if field not in _IDENTITY)


class Pieces:
    """A task's fields by name, and its tools and steps once more, as in "route tools" or "held steps"."""

    def __init__(self, bundle: Bundle, varied: str) -> None:
        self._pieces = {field: getattr(bundle, field) for field in _FIELDS}
        for field, owners in (("tools", (ROUTE, FILLER)), ("steps", (ROUTE,))):
            owned: dict[str, list[Any]] = {owner: [] for owner in (*owners, varied)}
            held = self._pieces[f"held {field}"] = []
            for item in self._pieces[field]:
                owned.get(item.part, held).append(item)
            self._pieces[f"varied {field}"] = owned.pop(varied)
            self._pieces |= {f"{owner} {field}": items for owner, items in owned.items()}
        if bundle.store:
            route = self._pieces["route steps"]
            self._pieces["route steps"] = [step for step in route if not _is_lookup(step)]
        self._pieces["lookup steps"] = [*filter(_is_lookup, bundle.steps)] if bundle.store else []
        self._measured: dict[str, Any] = {}

    def changed(self, other: "Pieces") -> set[str]:
        """The names of the pieces whose bytes are not those of `other`."""
        return {name for name, piece in self._pieces.items() if differ(piece, other._pieces[name])}

    def agrees(self, other: "Pieces", piece: str) -> bool:
        """Whether the tools or steps of `piece` that both have are the same in every byte."""
        one, another = ({item.name: item for item in side._pieces[piece]} for side in (self, other))
        return not differ_where_shared(one, another)

    def measure(self, row: "Row") -> Any:
        if row.name not in self._measured:
            self._measured[row.name] = row.measure(*map(self._pieces.__getitem__, row.reads))
        return self._measured[row.name]


def _is_lookup(step: Step) -> bool:
    """Whether the world laid it on the store beside the job's writes: a read, or a write on a near miss."""
    return step.live and step.part == ROUTE and step.role != "goal" and not step.called_off


def differ(one: Any, other: Any) -> bool:
    """Whether the bytes differ. Python alone would overlook the order of keys, and call True equal to 1."""
    return one is not other and (bool(one != other) or encode(one) != encode(other))


def differ_where_shared(one: dict[str, Any], other: dict[str, Any]) -> bool:
    shared = [*one.keys() & other.keys()]
    return differ([*map(one.get, shared)], [*map(other.get, shared)])


def differ_in_order(one: list[str], other: list[str]) -> bool:
    if one == other:
        return False
    both = set(one).intersection(other).__contains__
    return list(filter(both, one)) != list(filter(both, other))


def _whole(*pieces: Any) -> Any:
    return pieces


class Row(NamedTuple):
    """One measurement of the pieces that it `reads`. It is taken only where they differ between two arms."""

    name: str
    says: str
    reads: tuple[str, ...]
    #: In a family, it gives a mapping from what stands for the "*".
    measure: Callable[..., Any] = _whole
    differs: Callable[[Any, Any], bool] = differ
    #: Rows that, when they rightly move, cannot help moving this one.
    follows: tuple[str, ...] = ()

    @property
    def is_aspect(self) -> bool:
        """Whether it looks only at the tools or steps that both arms have."""
        return self.differs is differ_where_shared
