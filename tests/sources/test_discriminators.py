"""A discriminator's value goes with its own subtype's fields, however the file says so."""

import json

import pytest

from poisson_tasks.own import read_tools
from poisson_tasks.schemas import fits
from tests.own.files import NUMBER, TEXT, api, json_of, obj, read, ref

BASE = obj("kind", kind=TEXT)
MAPPED = {"propertyName": "kind", "mapping": {"Van": ref("Lorry")["$ref"], "Bike": "Bike"}}
BY_NAME = {"propertyName": "kind"}
BOTH = [ref("Lorry"), ref("Bike")]


def heir(field, parent="Vehicle", **more):
    return {"allOf": [ref(parent), obj(field, **{field: NUMBER})], **more}


HEIRS = {"Lorry": heir("load"), "Bike": heir("gears")}
FAMILIES = {
    "a parent's mapping": {"Vehicle": BASE | {"discriminator": MAPPED}, **HEIRS},
    "an enum that lacks a value": {
        "Vehicle": obj("kind", kind={"enum": ["Van", "Boat"]}) | {"discriminator": MAPPED},
        **HEIRS,
    },
    "by name": {"Vehicle": BASE | {"discriminator": BY_NAME}, "Van": heir("load"), "Bike": heir("gears")},
    "swagger": {
        "Vehicle": BASE | {"discriminator": "kind"},
        "Lorry": heir("load", **{"x-discriminator-value": "Van"}),
        "Bike": heir("gears"),
    },
    "a parent that lists its heirs": {"Vehicle": BASE | {"oneOf": BOTH, "discriminator": MAPPED}, **HEIRS},
    "heirs that repeat it": {
        "Vehicle": BASE | {"discriminator": MAPPED},
        **{name: schema | {"discriminator": MAPPED} for name, schema in HEIRS.items()},
    },
    "a union": {
        "Vehicle": {"oneOf": BOTH, "discriminator": MAPPED},
        "Lorry": obj("load", load=NUMBER, kind=TEXT),
        "Bike": obj("gears", gears=NUMBER, kind={"enum": ["Van", "Bike"]}),
    },
    "branches that give their own values": {
        "Vehicle": {"oneOf": [ref("Motor"), ref("Cycle")], "discriminator": BY_NAME},
        "Motor": {"oneOf": [obj("load", load=NUMBER, kind={"const": "Van"}), obj("fins", fins=NUMBER)]},
        "Cycle": obj("gears", gears=NUMBER, kind={"anyOf": [{"enum": ["Bike"]}, {"type": "null"}]}),
    },
    "a grandchild that holds its ancestor": {
        "Vehicle": BASE | {"discriminator": MAPPED},
        "Motor": {"allOf": [ref("Vehicle"), obj(tows=ref("Vehicle"))]},
        "Lorry": heir("load", "Motor"),
        "Bike": heir("gears"),
    },
}


def document(schemas, used="Vehicle"):
    body = json_of(obj("it", it=ref(used)))
    return api({"/fleet": {"post": {"requestBody": body, "responses": {"200": body}}}}, **schemas)


def taken(tool):
    """The pairs of a kind and a field that the tool takes."""
    pairs = [(kind, field) for kind in ("Van", "Bike", "Boat") for field in ("load", "gears")]
    return [(kind, field) for kind, field in pairs if fits(tool.schema, {"it": {"kind": kind, field: 1}})]


@pytest.mark.parametrize("schemas", FAMILIES.values(), ids=FAMILIES)
def test_each_value_goes_with_its_own_subtype(schemas):
    reading = read(document(schemas))
    assert (taken(reading.toolset.tools[0]), reading.notes) == ([("Van", "load"), ("Bike", "gears")], ())


@pytest.mark.parametrize(
    "family", ["a parent's mapping", "a parent that lists its heirs", "heirs that repeat it"]
)
def test_a_subtype_that_is_used_alone_has_its_own_value(family):
    assert taken(read(document(FAMILIES[family], "Lorry")).toolset.tools[0]) == [("Van", "load")]


def test_the_default_subtype_takes_the_other_values():
    default = {
        "propertyName": "kind",
        "mapping": {"Van": "Lorry", "Gone": "Nowhere"},
        "defaultMapping": "Bike",
    }
    (tool,) = read(document({"Vehicle": BASE | {"discriminator": default}, **HEIRS})).toolset.tools
    assert taken(tool) == [("Van", "load"), ("Bike", "gears"), ("Boat", "gears")]


def test_a_parent_may_be_its_own_subtype_or_have_none():
    own = {"propertyName": "kind", "mapping": {"Boat": "Vehicle", "Van": "Lorry"}}
    (tool,) = read(document({"Vehicle": BASE | {"discriminator": own}, **HEIRS})).toolset.tools
    assert taken(tool) == [("Van", "load"), ("Boat", "load"), ("Boat", "gears")]
    (tool,) = read(document({"Vehicle": BASE | {"discriminator": BY_NAME}})).toolset.tools
    assert tool.parameters == obj("it", it=BASE)


def test_a_mapping_in_another_file_is_relative_to_that_file(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/fleet.json").write_text(json.dumps(api({}, **FAMILIES["a parent's mapping"])))
    elsewhere = {"$ref": f"models/fleet.json{ref('Vehicle')['$ref']}"}
    (tmp_path / "api.json").write_text(json.dumps(document({"Vehicle": elsewhere})))
    (tool,) = read_tools(tmp_path / "api.json", name="fleet").toolset.tools
    assert taken(tool) == [("Van", "load"), ("Bike", "gears")]
