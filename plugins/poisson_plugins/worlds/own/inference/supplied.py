"""The arguments that an application supplies on every call: credentials, and the id of its tenant."""

import re
from collections import Counter
from collections.abc import Sequence

from poisson_plugins.worlds.own.inference.draft import Guess
from poisson_tasks.schemas import gist

_CREDENTIAL = re.compile(
    r"(access |auth |api )?token|api (key|user ?name)|x .* (token|key)(?<!idempotency key)"
)
TENANT = re.compile(r"\b(tenant|app|application|client|org|organi[sz]ation|company|workspace|account) id$")
_MADE_UP_USER, _MADE_UP_KEY = "system", "demo-4f9a2c71"
#: A tenant gets the first of these that its schema admits.
_TENANT_IDS: tuple[str | int, ...] = ("4f9a2c71-8d3e-4b56-a0c2-7e15d9b3f684", 40921)
_FEWEST_TOOLS_OF_A_TENANT = 3


def supplied_arguments(guesses: Sequence[Guess]) -> dict[str, str | int]:
    """By name, a value for each. None names a record in any tool, and a tenant is needed by most tools."""
    naming = {path for guess in guesses for path in (guess.key, *guess.refers)}
    slots = [slot for guess in guesses for slot in guess.slots.required if slot.dotted not in naming]
    users = Counter(slot.dotted for slot in slots)
    most = max(len(guesses) // 2 + 1, _FEWEST_TOOLS_OF_A_TENANT)
    supplied: dict[str, str | int] = {}
    for slot in slots:
        name = gist(slot.dotted)
        is_a_tenant = users[slot.dotted] >= most and TENANT.search(name)
        if slot.form and (is_a_tenant or _CREDENTIAL.fullmatch(name)):
            admitted = filter(
                slot.form.admits,
                _TENANT_IDS if is_a_tenant else [_MADE_UP_USER if "user" in name else _MADE_UP_KEY],
            )
            if value := next(admitted, None):
                supplied[slot.name] = value
    return supplied
