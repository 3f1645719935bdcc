"""What the user says of their tools: effects, intents and flows."""

import json
import re

import pytest

from poisson_tasks import Refusal
from poisson_tasks.own import apply_effects, apply_flows, apply_intents, load_toolset
from poisson_tasks.tasks import generate
from tests.own.files import NUMBER, TEXT, function, obj, read

ORDER = obj(id=TEXT, paid={"type": "boolean"}, lines={"type": "array", "items": obj(sku=TEXT)})
TOOLS = [
    function("shop.create_order", obj("note", note=TEXT), response=obj(order=ORDER)),
    function(
        "pay_order",
        obj(
            "order_id",
            order_id=TEXT,
            how={"enum": ["card", "cash"]},
            **{"tags[]": {"type": "array"}, "a:b": TEXT},
        ),
        response=obj(payment_id=NUMBER),
    ),
    function("get_payment", obj("payment_id", payment_id=TEXT)),
    function("get_or_make_cart"),
]


@pytest.fixture
def shop():
    return read(TOOLS).toolset


def test_effects_take_either_spelling_and_a_name_wins_over_a_pattern(shop):
    changed = apply_effects(shop, read=["get_*"], write=["get_or_make_cart", "shop.create_order"])
    assert {tool.name: tool.effect for tool in changed.tools} == {
        "get_or_make_cart": "write",
        "get_payment": "read",
        "pay_order": "unknown",
        "shop_create_order": "write",
    }
    assert changed.fingerprint == shop.fingerprint


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda shop: apply_effects(shop, read=["get_paymnt"]), "did you mean get_payment?"),
        (lambda shop: apply_effects(shop, read=["list_*"]), "no tool of set matches 'list_*'"),
        (lambda shop: apply_effects(shop, ["pay_order"], ["pay_order"]), "both a read and a write"),
        (lambda shop: apply_intents(shop, {"pay_ordr": "pay"}), "did you mean pay_order?"),
        (lambda shop: apply_intents(shop, {"pay_order": " "}), "the intent of pay_order is empty"),
        (lambda shop: apply_intents(shop, {"pay_order": "Pay", "get_payment": "pay"}), "the same intent"),
    ],
)
def test_a_mistaken_effect_or_intent_is_refused(shop, change, cause):
    with pytest.raises(Refusal, match=re.escape(cause)):
        change(shop)


@pytest.mark.parametrize(
    ("typed", "field", "parameter"),
    [
        ("shop_create_order.order.id:pay_order.order_id", ("order", "id"), "order_id"),
        (" shop.create_order.order.id : pay_order.a:b", ("order", "id"), "a_b"),
        ("shop_create_order.order.lines.sku:pay_order.order_id", ("order", "lines", 0, "sku"), "order_id"),
        ("shop_create_order.order.lines[0].sku:pay_order.order_id", ("order", "lines", 0, "sku"), "order_id"),
        ("get_or_make_cart.carts[].ref:pay_order.order_id", ("carts", 0, "ref"), "order_id"),
    ],
)
def test_a_flow_is_read_as_typed_and_prints_so_that_it_can_be_typed_again(shop, typed, field, parameter):
    (flow,) = apply_flows(shop, [typed]).flows
    assert (flow.field, flow.target, flow.parameter) == (field, "pay_order", parameter)
    assert apply_flows(shop, [str(flow)]).flows == (flow,)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("pay_order -> get_payment", "write it as FROM.FIELD:TO.PARAM"),
        ("pay_ordr.payment_id:get_payment.payment_id", "did you mean pay_order?"),
        ("pay_order.paymentid:get_payment.payment_id", "has no field 'paymentid'; did you mean payment_id?"),
        ("pay_order.payment_id.x:get_payment.payment_id", "has no field 'x' in payment_id"),
        ("pay_order.:get_payment.payment_id", "names no field"),
        ("pay_order.payment_id:get_payment.payment", "no parameter 'payment'; did you mean payment_id?"),
        ("pay_order.payment_id:pay_order.order_id", "to itself"),
        ("shop_create_order.order:pay_order.order_id", "the field is of type object"),
        ("shop_create_order.order.paid:pay_order.order_id", "the field is of type boolean"),
        ("shop_create_order.order.id:pay_order.tags[]", "the parameter is of type array"),
        ("shop_create_order.order.id:pay_order.how", "could guess"),
    ],
)
def test_a_flow_that_cannot_be_used_says_why(shop, typed, cause):
    with pytest.raises(Refusal, match=f"the flow .* cannot be used: .*{re.escape(cause)}"):
        apply_flows(shop, [typed])


def test_flows_follow_from_names_with_no_output_schema():
    tools = [function("book_trip"), function("cancel_trip", obj("tripId", tripId=TEXT))]
    calls = generate("depth:d2", 1, tools=read(tools).toolset).reference_calls
    assert [call.name for call in calls] == ["book_trip", "cancel_trip"]


def test_the_settings_are_all_applied_to_a_file(tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(TOOLS))
    flow = "pay_order.payment_id:get_payment.payment_id"
    toolset = load_toolset(
        tmp_path / "shop.json", read=["get_*"], intents={"pay_order": "settle up"}, flows=[flow]
    )
    assert (toolset.name, list(map(str, toolset.flows))) == ("shop", [flow])
    assert (toolset.need("pay_order").intent, toolset.need("get_payment").effect) == ("settle up", "read")
