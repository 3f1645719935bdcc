import pytest

from poisson_tasks.cards import Screen, compare, gated
from poisson_tasks.registry import installed
from tests.cards.stored import HOSTILE, card_of, passing


@pytest.fixture(scope="package")
def card(tmp_path_factory):
    """A card with a control, a withheld level, and hostile text wherever text can come from outside."""
    arms = {
        "depth:d1": passing(9, 10, "hostile"),
        "depth:d3": passing(2, 10),
        "depth:d1+h3": passing(8, 10, "overshoot"),
        "distractor:r2+len(r14)@k16": ["silent"] * 10,
    }
    outside = {
        "model": f"=cmd|{HOSTILE}",
        "endpoint": HOSTILE,
        "tool_set": HOSTILE,
        "decoding": {"stop": HOSTILE},
    }
    return card_of(tmp_path_factory.mktemp("runs") / "new", arms, attempts=2, **outside)


@pytest.fixture(scope="package")
def compared(card, tmp_path_factory):
    arms = dict.fromkeys(card.run.arms, passing(10, 10))
    baseline = card_of(tmp_path_factory.mktemp("runs") / "old", arms, attempts=2, tool_set="old")
    return gated(compare(card, baseline), fail_under=0.5)


@pytest.fixture(scope="package")
def render():
    return lambda card, name, **screen: installed().renderers[name].render(card, Screen(**screen))
