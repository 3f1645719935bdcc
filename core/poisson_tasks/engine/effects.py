"""What a write has to do with the records that it refers to: their locks, their quotas, and its effects."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from poisson_tasks.bundle import Answer, Guard, Operation, Place, Record, Status, Store, Transfer
from poisson_tasks.engine.meaning import essence

#: A record's entity, and its key as text.
Address = tuple[str, str]
#: Records as a write leaves them. None is a deleted one.
Writes = dict[Address, Record | None]

#: Sums of amounts within these bounds are exact, and fit a JSON number.
_LARGEST_AMOUNT, _FINEST_AMOUNT = Decimal(10**9), Decimal("0.0001")


class Declined(Exception):
    """A call that the store answers with a failure, and that has no effect."""

    def __init__(self, status: Status, says: str) -> None:
        self.answer = Answer(says, status, lands=False)


class Reach:
    """The record that a call names and those that it refers to, as the call's `writes` leave them."""

    def __init__(
        self, store: Store, table: Callable[[str], dict[str, Record]], named: Address, writes: Writes
    ) -> None:
        self._store, self._table, self._named, self._writes = store, table, named, writes

    def check(self, guards: Iterable[Guard]) -> None:
        """Decline the call if one of its guards does."""
        for guard in guards:
            address = self._follow(guard.via)
            if address and self._record(address).get(guard.field) not in guard.among:
                raise Declined("refused", guard.says)

    def write(self, record: Record, operation: Operation, arguments: dict[str, Any]) -> Record:
        """Write the named record, then the operation's effects and transfer. It returns the record."""
        self._writes[self._named] = record
        for effect in operation.effects:
            self._set(effect.place, effect.value)
        if operation.transfer:
            self._move(operation.transfer, arguments)
        return self._record(self._named)

    def _move(self, transfer: Transfer, arguments: dict[str, Any]) -> None:
        if isinstance(transfer.amount, str):
            amount = _asked(transfer.amount, arguments)
        else:
            amount = self._number(transfer.amount) or Decimal()
        quotas = []
        for limit in transfer.limits:
            if (most := self._number(limit.place)) is None:
                continue
            if amount > most and limit.says:
                raise Declined("refused", limit.says)
            amount = min(amount, most)
            if limit.is_used_up:
                quotas.append(limit.place)
        for quota in quotas:
            self._add(quota, -amount)
        to = transfer.queue[1] if transfer.queue and self._get(transfer.queue[0]) else transfer.to
        if transfer.ceiling and (ceiling := self._number(transfer.ceiling)) is not None:
            amount = min(amount, max(ceiling - (self._number(to) or 0), Decimal()))
        self._add(to, amount)

    def _add(self, place: Place, amount: Decimal) -> None:
        """Add to a field, which stays text if it was."""
        if (address := self._follow(place.via)) is None:
            return
        record = self._record(address)
        held = record.get(place.field)
        total = amount if (number := _as_number(held)) is None else number + amount
        as_number = int(total) if total == int(total) else float(total)
        self._writes[address] = record | {place.field: str(total) if isinstance(held, str) else as_number}

    def _number(self, place: Place) -> Decimal | None:
        return _as_number(self._get(place))

    def _get(self, place: Place) -> Any:
        address = self._follow(place.via)
        return self._record(address).get(place.field) if address else None

    def _set(self, place: Place, value: Any) -> None:
        if address := self._follow(place.via):
            self._writes[address] = self._record(address) | {place.field: value}

    def _follow(self, via: Iterable[str]) -> Address | None:
        """Where references lead, or None if one of them is empty."""
        address = self._named
        for field in via:
            entity = self._store.entities[address[0]].references[field].entity
            address = entity, str(self._record(address).get(field))
            if address[1] not in self._table(entity):
                return None
        return address

    def _record(self, address: Address) -> Record:
        return self._writes.get(address) or self._table(address[0])[address[1]]


def _as_number(value: Any) -> Decimal | None:
    number = Decimal(value) if type(value) is int else essence("number", value)
    return number if isinstance(number, Decimal) else None


def _asked(argument: str, arguments: dict[str, Any]) -> Decimal:
    amount = _as_number(arguments.get(argument))
    if amount is None or not amount.is_finite() or not 0 < amount <= _LARGEST_AMOUNT:
        raise Declined("invalid", f"{argument} must be a number above 0 and at most {_LARGEST_AMOUNT:,}")
    if amount % _FINEST_AMOUNT:
        raise Declined("invalid", f"{argument} has too many decimal places")
    return amount
