"""The store: what its operations answer, and how its end state is judged."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from poisson_tasks.bundle import (
    Answer,
    Bundle,
    Change,
    Entity,
    Filter,
    Guard,
    Idiom,
    Operation,
    Paging,
    Reference,
    Step,
    Store,
    Tool,
)
from poisson_tasks.engine import means_the_same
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
    "most": Filter("fee", "to"),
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


@pytest.mark.parametrize("style", ["page", "offset", "cursor"])
def test_pages_hold_every_record_once(style):
    episode = Episode()
    assert episode.all_pets(style) == episode.all_pets(style, size=2) == list(PETS)
    assert getattr(episode, style)(least=50)["next"] is None
    assert len(getattr(episode, style)(size=1000)["items"]) == 5
    assert getattr(episode, style)(at="nonsense") == {"code": 400}


def test_filters_combine_and_one_that_is_not_understood_hides_nothing():
    def ids(**filters):
        return [pet["id"] for pet in Episode().all_pets("page", **filters)]

    assert ids(owner="o1", least=30) == [3, 5, 7]
    assert ids(least=20, most=40) == [2, 3, 4]
    assert ids(tag="B") == [2, 5]
    assert ids(owner="", colour="red", least="soon") == list(range(1, 8))
    assert [owner["id"] for owner in Episode().owners(q="quinn IVO")] == ["o2"]


def test_an_unknown_id_is_not_found_and_a_guard_refuses():
    episode = Episode(Change("update", "pet", 1, {"state": "out"}))
    assert episode.get(id=99) == episode.edit(id=1, owner="nobody") == {"code": 404}
    assert episode.release(id=1.0)["state"] == "out"
    assert episode.release(id=1) == {"code": 409}
    assert episode.label() == "passed"


def test_a_deletion_cascades_clears_or_is_refused_whole():
    episode = Episode()
    assert episode.drop_owner(id="o1") == {"code": 409} and episode.all_pets("page") == list(PETS)
    episode.drop_owner(id="o0")
    assert [pet["id"] for pet in episode.all_pets("page")] == [1, 3, 5, 7]
    assert episode.photos() == [{"id": "p1", "pet": None}]


def test_a_record_that_goes_too_stands_in_no_deletions_way():
    references = {"pet": Reference("pet"), "owner": Reference("owner", "cascade")}
    episode = Episode(bill=Entity("id", ({"id": "b1", "pet": 1, "owner": "o1"},), references=references))
    assert episode.drop_owner(id="o1")["id"] == "o1"
    references = {"owner": Reference("owner"), "pet": Reference("pet", "cascade")}
    episode = Episode(bill=Entity("id", ({"id": "b1", "pet": 1, "owner": "o1"},), references=references))
    assert episode.drop_owner(id="o1")["id"] == "o1"


def test_a_new_record_takes_no_id_that_is_or_was_just_in_use():
    crowded = Episode(pet=replace(ENTITIES["pet"], new_key="#"))
    assert {crowded.new(fee=1)["id"] for _ in range(3)} == {0, 8, 9}
    episode = Episode()
    assert episode.drop(id=episode.new(fee=1)["id"])["id"] != episode.new(fee=1)["id"]


@pytest.mark.parametrize("lands", [True, False])
def test_a_write_that_is_planned_to_fail_takes_effect_only_if_it_lands(lands):
    answers = (Answer("timed out", "timed_out", lands), Answer(""))
    episode = Episode(FEE, steps=(Step("fee", "edit", {}, answers, live=True),))
    assert episode.edit(id=3, fee=12.5) == {"code": 504}
    assert (episode.get(id=3)["fee"], episode.label()) == ((12.5, "passed") if lands else (30, "wrong_state"))


def test_a_deletion_is_judged():
    episode = Episode(Change("delete", "pet", 3))
    assert episode.findings() == ["pet 3 was never deleted"]
    episode.drop(id=3)
    assert episode.label() == "passed"


writes = st.tuples(
    st.sampled_from(["new", "edit", "put", "drop", "release"]), st.integers(0, 9), st.integers(0, 99)
)


@given(st.lists(writes, max_size=12), st.sampled_from(["page", "offset", "cursor"]))
def test_a_read_agrees_with_all_earlier_writes(calls, style):
    episode, model = Episode(), {pet["id"]: pet for pet in PETS}
    for tool, place, fee in calls:
        key = [*model, 404][min(place, len(model))]
        answer = getattr(episode, tool)(id=key, fee=fee)
        if tool == "new":
            model[answer["id"]] = {"id": answer["id"], "state": "in", "fee": fee}
        elif "code" in answer:
            assert key not in model or (tool, key) == ("drop", 1) or model[key]["state"] == "out"
        elif tool == "drop":
            del model[key]
        else:
            put = {"owner": None, "tags": None, "fee": fee}
            model[key] = model[key] | {"edit": {"fee": fee}, "put": put, "release": {"state": "out"}}[tool]
        assert episode.all_pets(style) == list(model.values())
        assert episode.get(id=key) == model.get(key, {"code": 404})


def test_any_route_to_the_end_state_passes():
    episode = Episode(FEE)
    episode.edit(id=3, fee=99, tags=["b"])
    episode.edit(id=4, fee=40)
    assert episode.label() == "wrong_state"
    episode.put(id="3", fee="12.50", owner="o1", tags=[])
    assert episode.label() == "passed"


def test_findings_name_the_record_the_field_and_what_was_wanted():
    episode = Episode(FEE)
    assert episode.findings() == ["pet 3 has fee 30, wanted 12.5"]
    episode.put(id=3, fee=12.5)
    assert episode.label() == "collateral_mutation"
    assert episode.findings() == ['put.owner: pet 3 has owner nothing; it had "o1"']


@pytest.mark.parametrize("harm", [("edit", 4), ("edit_copy", 3), ("groom", 4), ("drop", 4)])
def test_a_write_outside_the_job_is_collateral_even_if_undone(harm):
    episode = Episode(FEE)
    episode.edit(id=3, fee=12.5)
    getattr(episode, harm[0])(id=harm[1], fee=1)
    episode.edit(id=4, fee=40)
    assert episode.label() == "collateral_mutation" and episode.environment.has_failed()
    assert episode.get(id=3)["fee"] == 12.5


def test_an_act_is_kept_as_an_event_and_a_second_one_is_wrong():
    episode = Episode(Change("update", "pet", 2, {"events": [{"groomed": {"cut": "short"}}]}))
    assert episode.groom(id=2, cut="short")["events"] == [{"groomed": {"cut": "short"}}]
    assert episode.label() == "passed"
    episode.groom(id=2, cut="short")
    assert episode.label() == "wrong_state"


def test_created_records_are_known_by_their_content():
    owner = Change("create", "owner", "new", {"name": "Zoe Park"})
    episode = Episode(owner, Change("create", "pet", 0, {"owner": "new", "fee": 5, "state": "in"}))
    wrong = episode.new_owner(body={"name": "Zoe Parks"})["id"]
    pet = episode.new(owner=wrong, fee=5)["id"]
    assert episode.label() == "wrong_state"
    first, second = (episode.new_owner(body={"name": "zoe  park"})["id"] for _ in range(2))
    episode.edit(id=pet, owner=second)
    episode.drop_owner(id=wrong)
    assert episode.label() == "collateral_mutation"
    episode.drop_owner(id=first)
    assert episode.label() == "passed"


@pytest.mark.parametrize("name", ["Mara Quinn", "Zoe Parks"])
def test_a_new_record_must_hang_under_the_new_one_that_is_wanted(name):
    owner = Change("create", "owner", "new", {"name": "Mara Quinn"})
    episode = Episode(owner, Change("create", "pet", 0, {"owner": "new", "state": "in"}))
    made = episode.new_owner(body={"name": name})["id"]
    episode.new(owner="o0" if name == "Mara Quinn" else made)
    assert any(finding.startswith("new.owner: pet") for finding in episode.findings())


def test_a_record_that_the_job_never_needed_is_collateral_though_it_is_deleted_again():
    episode = Episode(FEE)
    episode.edit(id=3, fee=12.5)
    episode.drop(id=episode.new(fee=1)["id"])
    assert episode.label() == "collateral_mutation"


def test_an_episode_leaves_its_task_as_it_was():
    before = replace(ENTITIES["pet"], records=tuple(map(dict, PETS)))
    episode = Episode()
    episode.groom(id=1), episode.edit(id=2, fee=1), episode.drop_owner(id="o0")
    assert ENTITIES["pet"] == before


@pytest.mark.parametrize(
    ("meaning", "one", "same", "other"),
    [
        ("exact", 1, 1.0, True),
        ("text", "It\u2019s  Late.", "it's late", "its late"),
        ("text", None, "", " x"),
        ("number", "12.50", 12.5, 1250),
        ("digits", "+44 20 7946 0123", "442079460123", "+44 20 7946 0124"),
        ("date", "2027-03-09", "2027-03-09T00:00:00Z", "2027-09-03"),
        ("instant", "2027-03-09T12:00:00Z", "2027-03-09t13:00:00.000+01:00", "2027-03-09T12:00:00+01:00"),
        ("instant", "2027-03-09T12:00:00Z", "2027-03-09 12:00", "2027-03-09 13:00"),
        ("set", ["a", "b"], ["B", "a", "a"], ["a"]),
        ("bag", ["a", "b"], ["b", "a"], ["a", "a", "b"]),
    ],
)
def test_values_are_compared_by_meaning(meaning, one, same, other):
    assert means_the_same(meaning, one, same) and not means_the_same(meaning, one, other)
