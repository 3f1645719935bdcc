"""How the end state of a store is judged."""

import pytest
from msgspec.structs import replace

from poisson_tasks.bundle import (
    Answer,
    Change,
    Step,
)
from poisson_tasks.engine import means_the_same
from tests.engine.kennel import ENTITIES, FEE, PETS, Episode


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
    assert episode.label() == "collateral_mutation"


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


def test_deleting_a_record_is_no_way_to_change_it():
    episode = Episode(FEE)
    episode.drop(id=3)
    assert episode.findings() == ["drop: pet 3 was deleted, not changed"]


def test_acts_may_come_in_any_order():
    episode = Episode(Change("update", "pet", 2, {"events": ["groomed", "chipped"]}))
    episode.chip(id=2), episode.groom(id=2)
    assert episode.label() == "passed"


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
