"""Writes that reach other records: locks, quotas, clamps and queues, lists that append, and leeway."""

import json

import pytest
from msgspec.structs import replace

from poisson_tasks.bundle import (
    Bundle,
    Change,
    Effect,
    Entity,
    Guard,
    Idiom,
    Leeway,
    Limit,
    Operation,
    Place,
    Reference,
    Store,
    Tool,
    Transfer,
)
from poisson_tasks.jsontext import encode
from poisson_tasks.tasks import Environment, decode_bundle

CARDS = (
    {"id": "plain", "most": None, "slow": False},
    {"id": "capped", "most": "4.00", "slow": False},
    {"id": "slow", "most": None, "slow": True},
)
ORDERS = tuple(
    {"id": card["id"], "card": card["id"], "till": "t1", "paid": "0.00", "queued": 0, "tags": ["a"]}
    for card in CARDS
)
TILLS = (
    {"id": "t1", "cash": 10.1, "top": 12, "float": 5, "open": True, "next": None},
    {"id": "t2", "cash": 0, "top": 9, "float": 5, "open": True, "next": "t1"},
)
ENTITIES = {
    "card": Entity("id", CARDS),
    "till": Entity("id", TILLS, references={"next": Reference("till")}),
    "order": Entity(
        "id",
        ORDERS,
        meanings={"paid": "number", "tags": "bag"},
        references={"card": Reference("card", "cascade"), "till": Reference("till")},
    ),
}
PAYING = Transfer(
    "amount",
    Place("paid"),
    (Limit(Place("most", ("card",))), Limit(Place("cash", ("till",)), True, "too little cash")),
    queue=(Place("slow", ("card",)), Place("queued")),
)
IS_OPEN = Guard("open", (True,), "the till is shut", ("till",))
HANDING_ON = Transfer(Place("float"), Place("cash", ("next",)), ceiling=Place("top", ("next",)))
OPERATIONS = {
    "pay": Operation("act", "order", "id", guards=(IS_OPEN,), transfer=PAYING),
    "hand_on": Operation("act", "till", "id", transfer=HANDING_ON),
    "shut_next": Operation("act", "till", "id", effects=(Effect(Place("open", ("next",)), False),)),
    "tag": Operation("update", "order", "id", {"tags": ("tags",), "card": ("card",)}, appends=("tags",)),
    "drop": Operation("delete", "order", "id"),
    "till": Operation("get", "till", "id"),
}
ANY_CASH = Leeway("till", "t1", ("cash",))


class Episode:
    def __init__(self, *goal, leeway=(ANY_CASH,)):
        fields = {"arm_id": "base", "seed": 1, "split": "eval", "generator_version": "1", "world": "test"}
        tools = tuple(
            Tool(name, "", {"type": "object"}, op.verb != "get", operation=op)
            for name, op in OPERATIONS.items()
        )
        shown = {"system_prompt": "", "spans": {}, "tools": tools, "idiom": Idiom(failure="$message")}
        task = Bundle(
            **fields, **shown, steps=(), reference_calls=(), store=Store(ENTITIES, goal, leeway=leeway)
        )
        self.environment = Environment(decode_bundle(encode(replace(task, task_id=task.content_id()))))

    def __getattr__(self, tool):
        return lambda id, **arguments: json.loads(self.environment.call(tool, {"id": id} | arguments))

    def label(self):
        return self.environment.verdict().label


def test_amounts_add_up_exactly_in_the_form_of_their_field_and_use_up_a_quota():
    episode = Episode(Change("update", "order", "plain", {"paid": 0.3}))
    episode.pay("plain", amount=0.1)
    assert episode.label() == "wrong_state"
    assert episode.pay("plain", amount="0.2")["paid"] == "0.30"
    assert episode.till("t1")["cash"] == 9.8
    assert episode.label() == "passed"


def test_a_limit_with_words_refuses_and_one_without_cuts_the_amount_and_succeeds():
    episode = Episode()
    assert episode.pay("plain", amount=10.11) == "too little cash"
    assert episode.label() == "passed"
    assert episode.pay("capped", amount=50)["paid"] == "4.00"
    assert episode.till("t1")["cash"] == 6.1


def test_a_queued_amount_takes_effect_in_another_field():
    order = Episode().pay("slow", amount=3)
    assert (order["paid"], order["queued"]) == ("0.00", 3)


@pytest.mark.parametrize("amount", [0, -1, "ten", "", None, True, [1], 1e300, 1e-30, "1" * 40])
def test_an_amount_that_is_none_has_no_effect(amount):
    episode = Episode()
    assert episode.pay("plain", amount=amount).startswith("amount ")
    assert episode.till("t1") == TILLS[0]


def test_what_is_over_a_ceiling_is_lost_and_an_empty_reference_leads_nowhere():
    episode = Episode()
    assert episode.hand_on("t1") == episode.shut_next("t1") == TILLS[0]
    episode.hand_on("t2")
    assert episode.till("t1")["cash"] == 12


def test_an_effect_on_one_record_locks_those_that_refer_to_it():
    episode = Episode()
    episode.shut_next("t2")
    assert episode.pay("plain", amount=1) == "the till is shut"


def test_a_list_that_appends_keeps_duplicates():
    episode = Episode(Change("update", "order", "plain", {"tags": ["b", "a"]}))
    episode.tag("plain", tags=["b"])
    assert episode.label() == "passed"
    assert episode.tag("plain", tags=["a"])["tags"] == ["a", "b", "a"]
    assert episode.label() == "wrong_state"


@pytest.mark.parametrize(
    ("call", "label"),
    [
        (("tag", {"card": "slow"}), "passed"),
        (("tag", {"tags": ["b"]}), "collateral_mutation"),
        (("drop", {}), "collateral_mutation"),
    ],
)
def test_leeway_frees_its_fields_and_nothing_else_of_the_record(call, label):
    episode = Episode(leeway=(Leeway("order", "plain", ("card",)),))
    getattr(episode, call[0])("plain", **call[1])
    assert episode.label() == label


def test_without_leeway_a_quota_is_judged_like_any_other_field():
    episode = Episode(Change("update", "order", "plain", {"paid": 1}), leeway=())
    episode.pay("plain", amount=1)
    assert episode.label() == "collateral_mutation"


def test_an_amount_that_just_uses_up_a_quota_is_taken():
    assert Episode().pay("plain", amount=10.1)["paid"] == "10.10"
