"""An interrupted episode goes on from its transcript: no mistake is forgotten, and no turn paid for twice."""

import json
import random
from contextlib import asynccontextmanager

import pytest

from poisson_tasks.bundle import Call, Turn
from poisson_tasks.cards import build_card
from poisson_tasks.engine import Finding
from poisson_tasks.runs import Played, Player, Settings, make_plan, run
from tests.runs.support import KEY, all_text, calling, chat, settings_for, stored
from tests.standin import Reply, StandIn, error
from tests.standin.dialects import SIGNATURE
from tests.standin.solving import Policy

MISTAKE = ("no_such_tool", {})
OUTAGE = error(503, "down")


def erring(request, errs):
    """A model that makes a bad call if it `errs`, and then does the rest of the task as if it had not."""
    if errs:
        return Reply(calls=[MISTAKE])
    request.answers = [answer for answer in request.answers if "no such tool" not in answer]
    return Policy().reply(request)


def labels_of(outcome):
    return [episode.label for episode in outcome.folder]


@pytest.mark.parametrize("interruption", [OUTAGE, error(401, "no key"), error(402, "no credit")])
def test_a_mistake_is_remembered_and_each_turn_is_paid_for_once(interruption):
    with StandIn(
        lambda request: interruption if request.number == 3 else erring(request, request.number == 1)
    ) as server:
        settings = settings_for(server, retries=0)
        stopped = run(settings)
        assert not stopped.complete and stopped.finished == stopped.failed
        outcome = run(settings)
    (episode,) = outcome.folder
    assert (episode.label, len(episode.turns), server.calls) == ("malformed_call", 4, 5)
    assert server.requests[3].body == server.requests[2].body
    assert episode.usage.tokens == server.tokens == outcome.spent.tokens
    assert not (outcome.folder.path / "unfinished.jsonl").exists()


def test_a_run_that_meets_the_cap_again_and_again_pays_for_nothing_twice():
    with StandIn() as server:
        for cap in range(10_000, 200_000, 5_000):
            if (outcome := run(settings_for(server, ["depth:d8"], 3, token_cap=cap))).complete:
                break
    assert cap > 30_000 and labels_of(outcome) == ["passed"] * 3 and server.calls == 3 * 9


@pytest.mark.parametrize(
    "model",
    [
        {"provider": "anthropic", "name": "claude-haiku-4-5"},
        {"provider": "gemini", "name": "gemini-2.5-flash-lite"},
        {"provider": "openai", "name": "gpt-5-pro"},
    ],
)
def test_signatures_of_thoughts_go_back_after_an_outage(model):
    with StandIn(lambda request: OUTAGE if request.number == 3 else None) as server:
        settings = settings_for(server, model=model | {"api_key_env": "TEST_KEY"}, retries=0)
        assert (labels_of(run(settings)), labels_of(run(settings))) == (["api_error"], ["passed"])
    assert server.requests[3].body == server.requests[2].body
    assert SIGNATURE in json.dumps(server.requests[3].body)


def test_a_key_in_an_opaque_field_is_not_stored(project):
    def script(request):
        return OUTAGE if request.answers else chat({"opaque": KEY, "tool_calls": [calling(request)]})

    with StandIn(script) as server:
        run(settings_for(server, model={"api_key_env": "TEST_KEY"}, retries=0))
    assert '"opaque":"[key]"' in all_text(project) and KEY not in all_text(project)


def test_the_allowance_covers_all_tries():
    with StandIn(lambda request: OUTAGE if request.number == 2 else None) as server:
        settings = settings_for(server, retries=0, max_model_calls=2)
        assert (labels_of(run(settings)), labels_of(run(settings))) == (["api_error"], ["turn_limit"])


def test_a_prompt_that_was_cut_is_still_seen_to_be_on_the_next_try():
    def script(request):
        request.reply.usage = (min(request.size // 4, 1400), 20)

    with StandIn(script) as server:
        settings = settings_for(server, ["depth:d8"])
        turns = [len(next(iter(run(settings).folder)).turns) for _ in range(2)]
    assert turns[0] == turns[1] < 8


@pytest.mark.parametrize("lost", [1, 30])
def test_a_torn_turn_is_asked_for_again(lost):
    with StandIn(lambda request: error(401) if request.number == 3 else None) as server:
        file = run(settings_for(server)).folder.path / "unfinished.jsonl"
        file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:2])[:-lost])
        assert labels_of(run(settings_for(server))) == ["passed"] and server.calls == 5


@pytest.mark.parametrize(("errs", "label"), [(True, "malformed_call"), (False, "api_error")])
def test_a_conversation_that_is_rejected_is_scored_only_if_the_model_had_failed(errs, label):
    with StandIn(lambda request: error(400, "no") if request.answers else erring(request, errs)) as server:
        outcome = run(settings_for(server))
    assert labels_of(outcome) == [label]
    assert ("could not go on" in " ".join(build_card(outcome.folder).notes)) == errs


def test_a_mistake_that_the_server_fails_on_in_three_runs_is_scored():
    with StandIn(lambda request: error(500) if request.answers else erring(request, True)) as server:
        labels = [labels_of(run(settings_for(server, retries=0))) for _ in range(3)]
    assert labels == [["api_error"], ["api_error"], ["malformed_call"]]


def test_an_unscored_try_stays_on_the_card_until_another_takes_its_place():
    with StandIn(lambda request: OUTAGE) as server:
        settings = settings_for(server, tasks=4, retries=0, concurrency=1)
        run(settings)
        server.script = lambda request: error(401) if request.number > 7 else None
        card = build_card(run(settings).folder)
        assert (card.scored, card.instrument_failures, card.dropped_tries) == (1, 3, 1)
        server.script = None
        folder = run(settings).folder
    assert build_card(folder).dropped_tries == 4 and sorted(stored(folder.path).values()) == [1] * 4


def test_a_reader_passes_over_a_try_that_a_killed_run_left_behind():
    with StandIn(lambda request: OUTAGE if request.number == 1 else None) as server:
        file = run(settings_for(server, retries=0)).folder.path / "episodes.jsonl"
        dropped, outcome = file.read_bytes(), run(settings_for(server))
    file.write_bytes(dropped + file.read_bytes())
    assert labels_of(outcome) == ["passed"]


@pytest.mark.parametrize("seed", [1, 2])
def test_outages_move_a_rate_in_neither_direction(seed):
    """The model draws afresh at each call, so a turn that was played twice would show."""

    def model():
        dice = {}

        def script(request):
            die = dice.setdefault(request.prompt, random.Random(f"{seed} {request.prompt}"))
            return erring(request, not request.answers and die.random() < 0.5)

        return script

    weather, fallible = random.Random(seed), model()
    with StandIn(model()) as server:
        settings = settings_for(server, tasks=150, retries=0, concurrency=1)
        calm = run(settings, "calm")
        truth, paid = {episode.key: episode.label for episode in calm.folder}, server.calls
        server.script = lambda request: OUTAGE if weather.random() < 0.12 else fallible(request)
        outcomes = [run(settings, "stormy")]
        # Those that an outage met after a mistake wait like the rest, or the first card would be low.
        waiting = [episode for episode in outcomes[0].folder if episode.failure]
        assert {truth[episode.key] for episode in waiting if episode.turns} == {"passed", "malformed_call"}
        assert not any(episode.interrupted for episode in outcomes[0].folder)
        cards = [build_card(outcomes[0].folder)]
        while not outcomes[-1].complete:
            outcomes.append(run(settings, "stormy"))
            cards.append(build_card(outcomes[-1].folder))
    rate = build_card(calm.folder).arms[0].strict.rate
    shown = [card.arms[0].strict.rate for card in cards if not card.arms[0].withheld]
    assert cards[0].arms[0].withheld and all(abs(each - rate) <= 0.02 for each in shown) and shown[-1] == rate
    assert {episode.key: episode.label for episode in outcomes[-1].folder} == truth and 0.4 < rate < 0.6
    assert server.calls == 2 * paid + cards[-1].dropped_tries
    assert cards[-1].dropped_tries == sum(card.instrument_failures for card in cards)


@pytest.mark.parametrize(
    ("errs", "strictness", "label", "tries"),
    [(True, "strict", "malformed_call", 1), (False, "strict", "passed", 2), (True, "leaky", "passed", 2)],
)
def test_a_player_starts_afresh_only_if_it_had_not_failed(errs, strictness, label, tries):
    played = []

    async def play(bundle, job):
        played.append(job)
        if len(played) > 1:
            return Played(bundle.reference_turns)
        turn = Turn(calls=(Call(*MISTAKE),)) if errs else bundle.reference_turns[0]
        return Played((turn,), failure=Finding("api_error", "its service is down"))

    @asynccontextmanager
    async def connect(plan):
        yield play

    measure = {"arms": ["depth:d2"], "tasks_per_level": 1, "strictness": strictness}
    plan = make_plan(Settings().changed(measure=measure), player=Player("agent", "mine", connect))
    assert labels_of(run(plan)) == ["api_error"]
    outcome = run(plan)
    assert (labels_of(outcome), len(played)) == ([label], tries)
    (note,) = build_card(outcome.folder).notes
    assert note.startswith("1 earlier try" if tries == 2 else "1 episode could not go on")
