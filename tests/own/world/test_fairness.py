"""What a model can see is enough to pass, and nothing that it must fetch is in sight."""

import json
import re
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.schemas import fits
from poisson_tasks.tasks import generate

from .sets import SHOP, TEXT, WHOLE, label, record, tasks, tool, toolset
from .solver import Solver

ARMS = [
    *("faults:f2", "depth:d1", "depth:d3", "shape:w2", "distractor:r4", "similarity:s3", "spread:p4"),
    *("haystack:n100", "arguments:a2", "history:t600", "depth:d3,faults:f1,spread:p2"),
]


class Card(BaseModel):
    kind: Literal["card"] = "card"
    number: str = Field(pattern=r"^\d{16}$")


class Bank(BaseModel):
    kind: Literal["bank"] = "bank"
    iban: str = Field(min_length=15)


class Node(BaseModel):
    name: str
    weight: float = 1
    children: list["Node"] = []


def modelled(name, **fields):
    schema = create_model(name, **fields).model_json_schema()
    return tool(name, says=name.replace("_", " the ")) | {"inputSchema": schema}


MODELLED = toolset(
    modelled("pay_bill", method=Annotated[Card | Bank, Field(discriminator="kind")], note=(str, None)),
    modelled("save_tree", root=Node, dry=(bool | None, None)),
    modelled("move_arm", to=tuple[float, float], speed=Annotated[float, Field(gt=0, lt=1)]),
    modelled("tag_item", item_id=int, tags=set[str], counts=dict[str, int]),
)


def plainly(tool, arguments):
    return arguments


def with_every_default(tool, arguments):
    """As a model in strict mode calls: it names every argument, with null if it may and has no value."""
    schema = tool["parameters"]
    unasked = {name: part.get("default") for name, part in schema["properties"].items()}
    return {
        name: value for name, value in unasked.items() if fits(schema, arguments | {name: value})
    } | arguments


def with_floats(tool, arguments):
    return json.loads(json.dumps(arguments), parse_int=float)


@pytest.mark.parametrize("dress", [plainly, with_every_default, with_floats])
@pytest.mark.parametrize(("tools", "arm"), [*((SHOP, arm) for arm in ARMS), (MODELLED, "faults:f1")])
def test_what_a_model_sees_is_enough_to_pass(tools, arm, dress):
    for task in tasks(tools, arm):
        assert Solver(task, dress).solve().findings == (), task.prompt


def test_reads_that_fetch_pieces_can_be_made_in_any_order():
    search = tool("search", {"kind": {"enum": ["a", "b"]}}, {"text": TEXT}, says="Search.", reads=True)
    for task in tasks(toolset(search, tool("close", {"id": TEXT}, says="Close it.")), "spread:p4"):
        assert Solver(task).solve().strict_pass


@pytest.mark.parametrize("arm", ["depth:d3", "spread:p2", "haystack:n10", "depth:d3,history:t600,spread:p2"])
def test_a_value_to_be_fetched_is_nowhere_in_sight(arm):
    for task in tasks(SHOP, arm):
        withheld = [span[6:] for span, line in task.spans.items() if re.search("be fetched|register's", line)]
        route = [step for step in task.goal if step.part == "route"]
        hidden = [route[0].arguments[name] for name in withheld]
        hidden += [step.arguments[name] for step in route for name in step.carried]
        in_sight = dumps([task.messages(), task.tools])
        assert hidden
        assert not [value for value in hidden if str(value) in in_sight]


@pytest.mark.parametrize("id", [TEXT, WHOLE, TEXT | {"examples": ["job-1234"]}])
def test_the_splits_share_no_ids(id):
    tools = toolset(tool("stop", {"job_id": id}))
    last_digits = {
        split: {
            str(generate(ArmSpec("faults", 0, split=split), seed, tools=tools).goal[0].arguments["job_id"])[
                -1
            ]
            for seed in range(60)
        }
        for split in ("eval", "train")
    }
    assert last_digits == {"eval": set("02468"), "train": set("13579")}


@pytest.mark.parametrize(
    "id",
    [
        TEXT,
        WHOLE,
        TEXT | {"format": "uuid"},
        TEXT | {"pattern": "^[A-Z]{7}$"},
        TEXT | {"pattern": r"^7\d{11}$"},
    ],
)
def test_the_ids_of_a_listing_are_valid_distinct_and_alike(id):
    (task,) = tasks(toolset(tool("stop", {"job_id": id})), "haystack:n100", [1])
    pages = [step.answers[0].text for step in task.steps if step.tool == "list_register"]
    shown = {row.split()[0].strip('"') for page in pages for row in page.split("\n")[1:]}
    assert len(shown) == 100
    assert str(task.goal[0].arguments["job_id"]) in shown
    assert len(set(map(len, shown))) == 1
    assert all(fits(id, int(value) if id is WHOLE else value) for value in shown)


def test_a_default_of_null_may_be_sent():
    (task,) = tasks(toolset(modelled("stop_job", reason=str, note=(str, None))), seeds=[1])
    ((name, asked),) = task.reference_calls
    assert label(task, (name, asked | {"note": None})) == "passed"


@pytest.mark.parametrize(("kind", "written", "meant"), [("integer", "20", 20), ("boolean", "True", True)])
def test_a_default_written_as_text_may_be_sent_as_what_it_means(kind, written, meant):
    (task,) = tasks(
        toolset(tool("stop", {"why": TEXT}, {"more": {"type": kind, "default": written}})), seeds=[1]
    )
    ((name, asked),) = task.reference_calls
    assert label(task, (name, asked | {"more": meant})) == "passed"


def test_a_bound_of_infinity_as_python_writes_it_is_no_bound():
    endless = {"type": "number", "maximum": float("inf"), "default": float("inf")}
    (read,) = toolset(tool("wait", {}, {"seconds": endless})).tools
    assert read.parameters["properties"] == {"seconds": {"type": "number"}}


def test_a_union_is_asked_for_with_its_tag_and_a_set_with_one_item():
    for task in tasks(MODELLED):
        asked = task.goal[0].arguments
        assert asked.get("method", {"kind": "card"})["kind"] in ("card", "bank")
        assert len(asked.get("tags", [1])) == 1


def test_a_strict_schema_is_not_filled_to_the_bottom():
    node = record({"name": TEXT, "parent": {"anyOf": [{"$ref": "#/$defs/node"}, {"type": "null"}]}})
    strict = tool("save", {"root": {"$ref": "#/$defs/node"}}, **{"$defs": {"node": node}})
    assert all(task.goal[0].arguments["root"]["parent"] is None for task in tasks(toolset(strict)))


@pytest.mark.parametrize(
    "patterns", [["[A-Z]", "[0-9]", "[^A-Za-z0-9]"], ["_x$", "^sk_"], [".*_x$", "^sk_.*"], ["@"]]
)
def test_text_is_found_that_meets_several_patterns(patterns):
    text = TEXT | {"minLength": 20, "allOf": [{"pattern": pattern} for pattern in patterns]}
    for task in tasks(toolset(tool("set", {"p": text}))):
        assert fits(text, task.goal[0].arguments["p"])
