"""Cases on a card and in a gate, by name."""

import json
from contextlib import nullcontext

import pytest
import tomlkit

from poisson_tasks.engine import Finding
from poisson_tasks.runs import Played, Player, load_settings, make_plan, run
from tests.cases.support import HELLO, LATE, LOOK, TOTAL, forgetting, init, label

MANY = "".join(f"- {{name: greeting {n}, user: Hello, reply: hello}}\n" for n in range(30))


@pytest.fixture
def played(cli, tmp_path):
    def play(name, cases, *forgotten, attempts=5):
        init(cli, tmp_path, cases, "--attempts", attempts)
        run(make_plan(load_settings(tmp_path / "tasks.toml"), player=forgetting(*forgotten)), name)

    return play


def gate(cli):
    result = cli("card", "new", "--compare", "old", "--fail-on-regression", "--json")
    card = json.loads(result.stdout)
    assert result.exit_code == (0 if card["gates"][0]["passed"] else 4)
    return card["gates"][0]["failures"], card["comparison"]


def test_every_format_has_a_row_for_each_case(cli, played):
    played("new", LATE + TOTAL.replace("name: total", "name: the <total>"), "the <total>")
    rows = json.loads(cli("card", "--json").stdout)["tools"]
    assert [(row["case"], row["tool"], row["asked"], row["passed"]) for row in rows] == [
        ("the <total>", "", 5, 0),
        ("late order", "refund_order", 5, 5),
    ]
    for format in ("text", "markdown", "csv", "junit", "html"):
        text = cli("card", "--format", format).stdout
        assert "late order" in text and "does not state" in text
        assert format in ("text", "csv") or "<total>" not in text
    assert "passes 0.5, for the <total>" in cli("card", "--fail-under", 0.9).stderr
    episode = cli("card", "--episode", rows[0]["example"]).stdout
    assert "(the <total>): wrong_state" in episode and "got not stated" in episode


@pytest.mark.parametrize(("attempts", "is_sure"), [(1, False), (5, True)])
def test_one_broken_case_among_many_fails_the_gate_by_name(cli, played, attempts, is_sure):
    played("old", MANY + LATE, attempts=attempts)
    played("new", MANY + LATE, "late order", attempts=attempts)
    failures, _ = gate(cli)
    assert list(failures) == ["case late order"]
    assert ("too few episodes to tell" not in failures["case late order"]) == is_sure


def test_a_case_that_was_never_scored_fails_a_gate_however_many_others_pass(cli, tmp_path):
    async def play(task, job):
        outage = Finding("api_error", "the server was down")
        return Played((), failure=outage) if task.case == "late order" else Played(task.reference_turns)

    init(cli, tmp_path, MANY + MANY.replace("greeting", "welcome") + LATE, "--attempts", 1)
    player = Player("test", "unlucky", lambda plan: nullcontext(play))
    run(make_plan(load_settings(tmp_path / "tasks.toml"), player=player), "new")
    result = cli("card", "--fail-under", 0.5)
    assert result.exit_code == 4 and "1 case with no scored episode" in result.stderr


def test_added_and_reordered_cases_pass_and_so_does_one_that_always_failed(cli, played):
    played("old", LATE + TOTAL, "total")
    played("new", HELLO + TOTAL + LATE, "total")
    failures, comparison = gate(cli)
    assert not failures and comparison["paired_tasks"] == 2 and "cases added: hello" in comparison["differed"]


def test_an_edited_or_removed_case_is_named_and_the_others_are_still_compared(cli, played):
    played("old", LATE + TOTAL + HELLO)
    played("new", TOTAL.replace("order 7", "order 8") + LATE, "late order")
    failures, _ = gate(cli)
    assert "base/total" in failures["run"] and "hello" in failures["run"] and "case late order" in failures


def test_cases_guess_effects_or_take_them_from_a_world_file(cli, tmp_path):
    def after_a_look():
        return label(load_settings(tmp_path / "tasks.toml").task_source().generate("base", 1), LOOK, "Hi.")

    init(cli, tmp_path, HELLO)
    assert after_a_look() == "passed"
    assert make_plan(load_settings(tmp_path / "tasks.toml")).manifest.guessed_effects["get_order"] == "read"
    assert (
        cli("init", "--yes", "--force", "--provider", "scripted", "--own-file", "tools.json").exit_code == 0
    )
    with (tmp_path / "tasks.toml").open("a") as settings:
        settings.write('cases = "cases.yaml"\n')
    world = tomlkit.parse((tmp_path / "world.toml").read_text())
    world["tool"]["get_order"]["does"] = "act"
    (tmp_path / "world.toml").write_text(tomlkit.dumps(world))
    assert after_a_look() == "collateral_mutation"
