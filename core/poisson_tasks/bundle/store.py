"""The store: the records behind a task's tools, what each tool does to them, and how they must end.

The order and the defaults of the fields are part of every task's id, so a new field goes last.
"""

from typing import Any, Final, Literal, TypedDict

from poisson_tasks.bundle.parts import Hashed, Meaning

#: One record: its values by field, as the tools show them.
Record = dict[str, Any]
#: The field in which a record keeps the events of the acts that named it.
EVENTS: Final = "events"
#: The separator in a field that keeps an act's argument, as in "refund:reason".
ACT_MARK: Final = ":"
#: The words by which a filter asks for every record.
EVERY_VALUE: Final = ("all", "any", "*")


class Reference(Hashed, frozen=True):
    """A field that holds the key of a record of `entity`, and what deleting that record does."""

    entity: str
    #: The deletion is refused, or takes the referring record with it, or empties the field.
    on_delete: Literal["refuse", "cascade", "clear"] = "refuse"


class Entity(Hashed, frozen=True):
    """One kind of record, with the records that there are at the start, in the order of a listing."""

    #: The field that identifies a record.
    key: str
    records: tuple[Record, ...]
    #: The form of a new record's key: each "#" becomes a digit, and each "%" a hex digit. A backslash
    #: keeps the next character as it is.
    new_key: str = "%%%%%%%%"
    #: Whether a new key is a number, and not text.
    numeric: bool = False
    #: By field. Any other is compared exactly.
    meanings: dict[str, Meaning] = {}
    references: dict[str, Reference] = {}
    #: Whether a field such as "spec.size" is shown within an object.
    nests: bool = False
    #: If it nests, the values that a record shows until it has its own.
    usual: Record = {}
    #: If it nests, whether answers leave out passwords, and show acts as plain fields and a `last_action`.
    is_discreet: bool = False


class Filter(Hashed, frozen=True):
    """What one argument of a listing asks of a record's `field`."""

    field: str
    #: "is" the value, "has" each of its words, or is "from" or "until" the value, which counts too. A
    #: "search" looks for the words in every field, and passes over operators such as "is:open".
    #: "among" takes one value, a list of them, or a word of `EVERY_VALUE`.
    test: Literal["is", "has", "from", "until", "search", "among"] = "is"


class Paging(Hashed, frozen=True):
    """How a listing is cut into pages."""

    #: Whether `argument` is a page's number from 1, a count of records to skip, a cursor or the last key.
    style: Literal["page", "offset", "cursor", "key"]
    argument: str
    size: int
    #: The argument that asks for another size, of at most `largest`.
    size_argument: str = ""
    largest: int = 100


class Guard(Hashed, frozen=True):
    """A write is refused, in the words of `says`, unless the record's `field` is `among` these values."""

    field: str
    among: tuple[Any, ...]
    says: str
    #: The references that lead to the record that is tested, if it is another. An empty one passes.
    via: tuple[str, ...] = ()


class Place(Hashed, frozen=True):
    """A field of the record that a write names, or of the one that its references `via` lead to."""

    field: str
    via: tuple[str, ...] = ()


class Limit(Hashed, frozen=True):
    """A field that holds the most that a transfer can move. An empty one sets no limit."""

    place: Place
    #: Whether what is moved is taken from it, as from a quota.
    is_used_up: bool = False
    #: The words in which a larger amount is refused. Without them, it is cut to fit and the call succeeds.
    says: str = ""


class Transfer(Hashed, frozen=True):
    """An amount that a write adds to a field: that of an argument, or the one that another field holds."""

    amount: str | Place
    to: Place
    #: They apply in turn.
    limits: tuple[Limit, ...] = ()
    #: The most to which it can raise `to`. The rest is lost.
    ceiling: Place | None = None
    #: While the first field is true, the amount is added to the second instead.
    queue: tuple[Place, Place] | None = None


class Effect(Hashed, frozen=True):
    """A value that a write also sets, on a record that it refers to."""

    place: Place
    value: Any


class Hitch(TypedDict):
    """A silent failure: a write on one record answers with success, and shows the record as it was before.

    It is itself a record of the store, since a write can end it.
    """

    #: The key of the record whose writes meet it.
    key: Any
    #: What the answer has besides, such as a warning.
    shows: Record
    #: Whether the write is made all the same, and whether later writes meet the hitch too.
    takes_effect: bool
    lasts: bool
    #: Set once a write has met a hitch that does not last.
    is_over: bool


class Rest(Hashed, frozen=True):
    """How a write keeps the arguments that are none of its `inputs`: each in a field named after its path."""

    #: What the names of these fields begin with, and an outermost object that they leave out.
    prefix: str = ""
    wrapper: str = ""
    #: The paths of the arguments that change no record, such as a choice of fields for the answer.
    ignored: tuple[tuple[str, ...], ...] = ()
    #: By path, as in "options.retries" or "items[].unit", the value that means the same as leaving the
    #: argument out. At any other path, that is False.
    defaults: dict[str, Any] = {}
    #: By the path of a text that may also be sent within an object, the member that then holds it.
    wrapped: dict[str, str] = {}
    #: The paths of the members that only comment on a value, such as a rationale.
    annotations: tuple[str, ...] = ()


class Operation(Hashed, frozen=True):
    """What a tool does to the store: a verb on an entity. An act is any write that is none of the others."""

    verb: Literal["list", "get", "create", "update", "delete", "act"]
    entity: str
    #: The argument that names the record, for every verb but list and create.
    key: str = ""
    #: By field, the path of the argument that a write takes its value from.
    inputs: dict[str, tuple[str, ...]] = {}
    #: The values that a write sets whatever it is sent; a create has them as defaults.
    sets: Record = {}
    guards: tuple[Guard, ...] = ()
    #: Whether an update empties the fields that it is not sent, and does not merge.
    replaces: bool = False
    #: The name under which an act is kept among the record's events, with its arguments that set no field.
    event: str = ""
    #: By argument. An argument with no filter hides nothing.
    filters: dict[str, Filter] = {}
    paging: Paging | None = None
    #: The fields that a listing shows, if not all.
    shows: tuple[str, ...] = ()
    #: The answer as JSON, in which "$result" stands for the record or the page of them and "$key" for the
    #: record's key. A listing also has "$total", "$page", "$pages", "$more", and "$next" for the value that
    #: asks for the next page.
    answer: Any = "$result"
    #: If set, the tool works on a copy of the store that has this name, where any write is collateral.
    copy: str = ""
    #: The list fields to which an update adds the items sent: even those that are there, unless `idempotent`.
    appends: tuple[str, ...] = ()
    #: What an update or an act does besides: first its `effects`, and then its `transfer`.
    transfer: Transfer | None = None
    effects: tuple[Effect, ...] = ()
    #: The path of the object that holds `key`, if that is not among the outermost arguments.
    key_within: tuple[str, ...] = ()
    #: By field, the path of an argument that says where to look. A record that is elsewhere is not found.
    scope: dict[str, tuple[str, ...]] = {}
    #: The only value that each of these arguments may have.
    fixed: dict[str, Any] = {}
    #: If set, a write also keeps the arguments that are none of its `inputs`.
    rest: Rest | None = None
    #: Whether making the same record or event again changes nothing.
    idempotent: bool = False
    #: The lists that a get adds to its record: by name, their entity and its field that refers to the record.
    embeds: dict[str, tuple[str, str]] = {}
    #: The entity that holds a `Hitch` for each record on which this write falls short.
    hitches: str = ""

    @property
    def key_path(self) -> tuple[str, ...]:
        """The path of the argument that names the record."""
        return (*self.key_within, self.key)


class Change(Hashed, frozen=True):
    """How one record must differ at the end: it is created with `values`, has them, or is gone.

    A created record is known by its content. Its `key` only lets other changes refer to it.
    """

    verb: Literal["create", "update", "delete"]
    entity: str
    key: Any
    values: Record = {}


class Leeway(Hashed, frozen=True):
    """Fields of one record that may end with any value, since that depends on which right way was taken."""

    entity: str
    key: Any
    fields: tuple[str, ...]


class Store(Hashed, frozen=True):
    """A task's records by entity, and its goal as a difference from them."""

    entities: dict[str, Entity]
    goal: tuple[Change, ...] = ()
    #: New keys are drawn from it, so that none can be guessed.
    key_seed: str = ""
    #: With the goal, it states the set of right end states.
    leeway: tuple[Leeway, ...] = ()

    def entity(self, name: str) -> Entity:
        """The entity called `name`. One that is not listed has no records yet."""
        return self.entities.get(name, _WITHOUT_RECORDS)


_WITHOUT_RECORDS = Entity("id", (), nests=True, is_discreet=True)
