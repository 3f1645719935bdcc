"""What the cap counts, call by call."""

import asyncio

import pytest

from poisson_tasks.runs import Amount, Stop, run
from poisson_tasks.runs.budget import Budget
from tests.runs.support import chat, first, settings_for
from tests.standin import Raw, StandIn, error

PRICED = {"price": {"input": 2, "output": 10}}


def budget_of(tokens):
    noted = []
    return Budget(Amount(tokens), Amount(0, 0.0), Amount(), noted.append), noted


def spent(script, **options):
    with StandIn(script) as server:
        return run(settings_for(server, model=PRICED, **options), again=True).spent


def test_a_reservation_is_written_down_first_and_an_overrun_counts_in_full():
    budget, noted = budget_of(100)
    asyncio.run(budget.reserve(60, 1.0))
    assert noted == [Amount(60, 1.0)]
    budget.settle(-10, -0.5)
    assert noted[-1] == Amount(70, 1.5)


def test_a_call_waits_for_those_in_flight_and_stops_only_if_it_still_does_not_fit():
    async def second_call(unused):
        budget, noted = budget_of(100)
        await budget.reserve(60, 0)
        asyncio.get_running_loop().call_soon(budget.settle, unused, 0)
        await budget.reserve(60, 0)
        return noted[-1].tokens

    assert asyncio.run(second_call(20)) == 100
    with pytest.raises(Stop, match="--token-cap"):
        asyncio.run(second_call(19))


def test_a_failed_call_costs_its_worst_case_if_it_may_have_been_billed_and_else_nothing():
    usual = spent(lambda request: None)
    assert spent(first(error(429, headers={"Retry-After": "0"}))) == usual
    dropped = spent(first(Raw(hang_up=True)))
    assert dropped.tokens > usual.tokens + 2048 and dropped.dollars > usual.dollars + 2048 * 10 / 1e6


def test_a_reply_without_usage_is_not_free():
    unmetered = spent(lambda request: chat({"content": "No."}, usage=None))
    assert unmetered.tokens > 500 and unmetered.dollars > 500 * 2 / 1e6
