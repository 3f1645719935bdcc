"""A small store of owners and pets, and episodes on it whose tools are called as methods."""

import json

from poisson_tasks.bundle import (
    Bundle,
    Change,
    Entity,
    Filter,
    Guard,
    Idiom,
    Operation,
    Paging,
    Reference,
    Store,
    Tool,
)
from poisson_tasks.tasks import Environment

OWNERS = tuple(
    {"id": f"o{n}", "name": name} for n, name in enumerate(["Mara Quinn", "Ivo Lind", "Ivo Quinn"])
)
PETS = tuple(
    {"id": n, "owner": f"o{n % 2}", "fee": 10 * n, "tags": ["a", "b"][: n % 3], "state": "in"}
    for n in range(1, 8)
)
ENTITIES = {
    "owner": Entity("id", OWNERS, meanings={"name": "text"}),
    "pet": Entity(
        "id", PETS, "9##", True, {"fee": "number", "tags": "set"}, {"owner": Reference("owner", "cascade")}
    ),
    "bill": Entity("id", ({"id": "b1", "pet": 1},), references={"pet": Reference("pet")}),
    "photo": Entity("id", ({"id": "p1", "pet": 2},), references={"pet": Reference("pet", "clear")}),
}
FIELDS = {name: (name,) for name in ("owner", "fee", "tags")}
PAGE = {"items": "$result", "next": "$next", "total": "$total"}
FILTERS = {
    "owner": Filter("owner"),
    "least": Filter("fee", "from"),
    "most": Filter("fee", "until"),
    "tag": Filter("tags"),
}
OPERATIONS = {
    "owners": Operation("list", "owner", filters={"q": Filter("name", "has")}),
    "new_owner": Operation("create", "owner", inputs={"name": ("body", "name")}),
    "drop_owner": Operation("delete", "owner", "id"),
    "get": Operation("get", "pet", "id"),
    "new": Operation("create", "pet", inputs=FIELDS, sets={"state": "in"}),
    "edit": Operation("update", "pet", "id", FIELDS),
    "put": Operation("update", "pet", "id", FIELDS, replaces=True),
    "edit_copy": Operation("update", "pet", "id", FIELDS, copy="sandbox"),
    "drop": Operation("delete", "pet", "id"),
    "release": Operation(
        "act", "pet", "id", sets={"state": "out"}, guards=(Guard("state", ("in",), "it is out"),)
    ),
    "groom": Operation("act", "pet", "id", event="groomed"),
    "photos": Operation("list", "photo"),
    "chip": Operation("act", "pet", "id", event="chipped", idempotent=True),
    "enrol": Operation("create", "owner", inputs={"name": ("name",)}, idempotent=True),
    "register": Operation("create", "owner", inputs={"id": ("id",)}),
    "household": Operation("get", "owner", "id", embeds={"pets": ("pet", "owner")}),
    "kept_by": Operation("list", "pet", scope={"owner": ("owner",)}, shows=("id",)),
    "get_kept": Operation("get", "pet", "id", scope={"owner": ("owner",)}, fixed={"app": "A1"}),
    "search": Operation("list", "owner", filters={"q": Filter("", "search"), "town": Filter("town")}),
    **{
        style: Operation(
            "list", "pet", filters=FILTERS, paging=Paging(style, "at", 3, "size", 5), answer=PAGE
        )
        for style in ("page", "offset", "cursor")
    },
}
TOOLS = tuple(
    Tool(name, "", {"type": "object"}, op.verb not in ("list", "get"), operation=op)
    for name, op in OPERATIONS.items()
)
FEE = Change("update", "pet", 3, {"fee": 12.5})


class Episode:
    def __init__(self, *goal, steps=(), **entities):
        fields = {"arm_id": "base", "seed": 1, "split": "eval", "generator_version": "1", "world": "test"}
        shown = {"system_prompt": "", "spans": {}, "tools": TOOLS, "idiom": Idiom(failure='{"code":$code}')}
        store = Store(ENTITIES | entities, goal)
        task = Bundle(**fields, **shown, steps=steps, reference_calls=(), store=store)
        self.environment = Environment(task)

    def __getattr__(self, tool):
        return lambda **arguments: json.loads(self.environment.call(tool, arguments))

    def label(self):
        return self.environment.verdict().label

    def findings(self):
        return [str(finding) for finding in self.environment.verdict().findings]

    def all_pets(self, style, **filters):
        page = getattr(self, style)(**filters)
        return page["items"] + (
            self.all_pets(style, **filters | {"at": page["next"]}) if page["next"] else []
        )
