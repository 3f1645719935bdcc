"""The store: what its operations answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from poisson_tasks.bundle import (
    Change,
    Entity,
    Reference,
)
from tests.engine.kennel import ENTITIES, PETS, Episode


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


def test_a_scope_hides_the_records_that_are_elsewhere():
    episode = Episode()
    assert episode.kept_by(owner="o0") == [{"id": 2}, {"id": 4}, {"id": 6}]
    assert episode.kept_by(owner="o2") == [] and episode.kept_by(owner="nobody") == {"code": 404}
    assert episode.get_kept(id=2, owner="o0") == PETS[1]
    assert episode.get_kept(id=2, owner="o1") == {"code": 404}


def test_a_fixed_argument_takes_no_other_value():
    assert Episode().get_kept(id=2, app="A1") == PETS[1]
    assert Episode().get_kept(id=2, app="A2") == {"code": 409}


def test_a_get_embeds_only_its_own_records():
    assert [pet["id"] for pet in Episode().household(id="o0")["pets"]] == [2, 4, 6]


def test_a_search_wants_every_word_and_a_field_that_no_record_has_hides_nothing():
    assert [owner["id"] for owner in Episode().search(q="is:open quinn ivo")] == ["o2"]
    assert len(Episode().search(town="Oslo")) == 3


def test_an_idempotent_write_takes_effect_once():
    episode = Episode()
    assert episode.enrol(name="Zoe") == episode.enrol(name="Zoe") != episode.enrol(name="Kit")
    assert episode.chip(id=1)["events"] == episode.chip(id=1)["events"] == ["chipped"]


def test_a_create_never_replaces_the_record_that_has_its_key():
    episode = Episode()
    assert episode.register(id="o1") == {"code": 409}
    assert episode.household(id="o1")["name"] == "Ivo Lind"
