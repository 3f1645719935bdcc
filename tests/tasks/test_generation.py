import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_tasks import Refusal
from poisson_tasks.draws import Draws
from poisson_tasks.jsontext import dumps
from poisson_tasks.knobs import ArmSpec
from poisson_tasks.tasks import Mix, allowance, decode_bundle, generate
from poisson_tasks.tokens import count_tokens, tokenizer


def test_generating_imports_nothing_heavy():
    program = "import sys, poisson_tasks.tasks as t; t.generate('history:t300', 1); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {
        "litellm",
        "verifiers",
        "pandas",
        "numpy",
        "aiohttp",
        "mcp",
        "pydantic",
        "jinja2",
        "rich",
    }


def secrets(task):
    return set(re.findall(r"[ETR]\d{9,}", dumps(task)))


def test_the_splits_share_nothing_and_the_vocabulary_is_large():
    tasks = {
        split: [generate(ArmSpec("depth", 2, split=split), seed) for seed in range(1500)]
        for split in ("eval", "train")
    }
    drawn = [set().union(*map(secrets, split)) for split in tasks.values()]
    ledgers = [{task.reference_calls[0].name for task in split} for split in tasks.values()]
    assert not drawn[0] & drawn[1]
    assert not {name[-4:] for name in ledgers[0]} & {name[-4:] for name in ledgers[1]}
    assert len(drawn[1]) == 1500 * len(secrets(tasks["train"][0]))
    assert len(ledgers[1]) > 1490
    assert len({re.sub(r"\w+ ledger|\d", "", task.prompt) for task in tasks["train"]}) > 1100


def test_a_salt_changes_every_draw_and_is_not_stored():
    salted = generate("depth:d3", 1, salt="our secret")
    assert salted == generate("depth:d3", 1, salt="our secret")
    assert not secrets(salted) & secrets(generate("depth:d3", 1))
    assert "our secret" not in dumps(salted)


def test_the_id_covers_the_generator_version_and_the_system_prompt():
    own_prompt = generate("depth:d3", 1, system_prompt="Be brief.")
    tasks = [generate("depth:d3", 1), generate(ArmSpec("depth", 3, generator_version="0"), 1), own_prompt]
    assert len({task.task_id for task in tasks}) == 3
    assert own_prompt.messages()[0] == {"role": "system", "content": "Be brief."}


@pytest.mark.parametrize("seed", [-1, 2**63, 1.0, "1", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(Refusal, match="a seed is a whole number"):
        generate("depth:d1", seed)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda line: line.replace('"role":"beyond"', '"role":"aid"'), "altered"),
        (lambda line: line.replace('"format_version":1', '"format_version":99'), "upgrade"),
        (lambda line: line[:-9], "not a task"),
        (lambda line: "[]", "not a task"),
    ],
)
def test_a_stored_task_that_was_changed_is_refused(edit, cause):
    task = generate("depth:d3", 1)
    assert decode_bundle(dumps(task)) == decode_bundle(json.dumps(json.loads(dumps(task)), indent=1)) == task
    with pytest.raises(Refusal, match=cause):
        decode_bundle(edit(dumps(task)))


def test_the_allowance_is_32_until_the_reference_needs_more():
    assert [allowance(calls) for calls in (1, 8, 20, 24, 64)] == [32, 32, 32, 37, 97]


def test_a_mix_follows_its_weights():
    mix = Mix.parse(["depth:d1=3", "faults:f2"], split="train")
    assert sum(mix.arm_for(seed).knob == "depth" for seed in range(4000)) == pytest.approx(3000, abs=90)


@pytest.mark.parametrize("term", ["depth:d1=0", "depth:d1=x", "depth:d1=nan", "depth:d1=inf", "depth:d1="])
def test_a_bad_weight_is_refused(term):
    with pytest.raises(Refusal, match="weight"):
        Mix.parse([term])


@given(st.integers(0, 10**6), st.integers(1, 200))
def test_a_longer_draw_begins_as_a_shorter_one_does(seed, count):
    draws = Draws("", "eval", seed)
    codes = draws.codes("x", 200, 3)
    assert len(set(codes)) == 200
    assert draws.codes("x", count, 3) == codes[:count]
    assert draws.sample("x", range(200), count) == draws.sample("x", range(200), 200)[:count]
    assert draws.ranked("x", range(count)) == [item for item in draws.ranked("x", range(200)) if item < count]


@given(st.text() | st.text("0123456789 aZ.,\n"))
def test_tokens_are_counted_as_the_tokenizer_counts_them(text):
    assert count_tokens(text) == len(tokenizer().encode_ordinary(text))


def test_the_tokenizer_is_o200k_base():
    assert tokenizer().encode_ordinary("hello world") == [24912, 2375]
    numbers = [f"{number:0{digits}}" for digits in (1, 2, 3) for number in range(10**digits)]
    assert {len(tokenizer().encode_ordinary(number)) for number in numbers} == {1}
