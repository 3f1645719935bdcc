"""The HTML page in headless Chromium and Firefox."""

import pytest

from poisson_tasks.bundle import Turn
from poisson_tasks.cards import Screen, compare, rank
from poisson_tasks.registry import installed
from tests.cards.stored import card_of, passing
from tests.cards.toolsets import card_on_tools
from tests.renderers import browsers

pytestmark = pytest.mark.browser

OPEN = ".episode[open]"
#: The elements that reach past the window, or whose own content does not fit them.
CLIPPED = """[...document.querySelectorAll("table, tbody th, tbody td, pre, dd")].filter((each) =>
    each.getBoundingClientRect().right > innerWidth || each.scrollWidth > each.clientWidth + 1
).map((each) => each.innerText)"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    with getattr(browsers, request.param)(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def visit(tab, render, tmp_path):
    """Opens a card's page. The test fails if the page reports an error, opens a dialog or loads anything."""

    def open_page(card, width=1200, address=""):
        (file := tmp_path / "card.html").write_text(
            card if isinstance(card, str) else render(card, "html"), "utf-8"
        )
        tab.open(file.as_uri() + address, width)
        return tab

    tab.problems.clear()
    yield open_page
    assert tab.problems == []


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """Episodes on a store and after a history, which talk at length before they go wrong."""
    arms = {"hops:h3,history:t600": ["passed", "collateral_mutation"]}
    return card_of(tmp_path_factory.mktemp("runs") / "long", arms, world="records")


@pytest.fixture(scope="module")
def on_tools(tmp_path_factory):
    return card_on_tools(tmp_path_factory.mktemp("runs") / "own", {"ship_order": "rival"})


def is_in_sight(page, selector):
    box = page.one(selector, "getBoundingClientRect().toJSON()")
    return box["bottom"] > 0 and box["top"] < browsers.HEIGHT


def test_filters_narrow_the_transcripts(visit, card):
    page = visit(card)
    assert page.one("#matches") == "40 of 40 episodes"
    page.choose("arm", "depth:d3")
    page.choose("label", "passed")
    assert page.all(".episode .name") == ["depth:d3/1/1", "depth:d3/1/2"]


@pytest.mark.parametrize(("words", "found"), [("TOKEN  bad", 9), ("overshoot", 2), ("wrong_state d3/2", 2)])
def test_search_finds_labels_and_separate_words(visit, card, words, found):
    page = visit(card)
    page.click("#q")
    page.press(*words)
    assert (page.one("#matches"), page.js("document.activeElement.id")) == (f"{found} of 40 episodes", "q")
    page.back()
    assert (page.one("#q", "value"), page.one("#matches")) == ("", "40 of 40 episodes")


@pytest.mark.parametrize(
    ("link", "found"),
    [
        ("#dial-1 .strict a:nth-of-type(2) circle:last-child", 10),
        ("#dial-1 tbody tr:nth-child(2) a", 10),
        ("#causes li:nth-child(2) .cause a", 8),
        ("#episodes td[data-title='overshoot'] a", 2),
    ],
)
def test_points_rows_and_causes_lead_to_their_episodes(visit, card, link, found):
    page = visit(card)
    page.click(link)
    assert page.one("#matches") == f"{found} of 40 episodes" and is_in_sight(page, "#matches")


def test_a_tools_row_leads_to_the_episodes_that_ask_for_it(visit, on_tools):
    page = visit(on_tools)
    page.click("#tools tbody a")
    assert (page.one("#tool", "value"), set(page.all(".episode .label"))) == ("ship_order", {"wrong_state"})


def test_a_link_a_reload_and_back_all_keep_the_filters_and_the_open_episode(visit, card):
    def view():
        return page.one("#cause", "value"), page.one("#label", "value"), page.all(f"{OPEN} .name")

    page = visit(card)
    page.click("#causes li:nth-child(2) small a")
    opened = view()
    assert opened[2] == ["depth:d3/2/1"] and '"T1"' in page.one(f"{OPEN} .decided")
    page.choose("label", "passed")
    assert page.one("#matches") == "0 of 40 episodes"
    page.back()
    assert view() == opened
    page.reload()
    assert view() == opened
    address = page.js("location.hash")
    page.back()
    assert view() == ("", "", []) and page.js("document.activeElement.innerText") == "depth:d3/2/1"
    visit(card, address=address)
    assert view() == opened and is_in_sight(page, f"{OPEN} .decided")


def test_an_address_from_another_page_shows_everything(visit, card):
    assert visit(card, address="#arm=gone&open=gone/1/1&tool=%").one("#matches") == "40 of 40 episodes"


def test_a_transcript_has_the_tools_the_history_the_solution_and_the_end_state(visit, long):
    page = visit(long, width=390)
    page.click(".episode:nth-child(2) summary")
    assert is_in_sight(page, f"{OPEN} .decided") and is_in_sight(page, f"{OPEN} > summary")
    task = list(long.transcripts())[1].task
    assert page.all(f"{OPEN} .outcome", "dataset.verdict") == ["right"] * len(task.store.goal) + ["wrong"]
    assert len(page.all(f"{OPEN} .solution [data-role='call']")) == len(task.reference_calls)
    page.click(f"{OPEN} .wanted .fold summary")
    page.until("document.querySelector('.tool')")
    assert page.all(".tool b") == [tool.name for tool in task.tools]
    page.click(f"{OPEN} .happened .fold summary")
    page.until("document.querySelector('.fold .line')")
    assert page.all(".fold [data-role='user'] pre") == [exchange.request for exchange in task.history]
    assert page.js(CLIPPED) == []


def test_a_long_text_is_folded_until_it_is_asked_for(visit, tmp_path):
    turns = (Turn("word " * 400 + "end"),)
    page = visit(
        card_of(tmp_path / "run", {"depth:d1": ["silent"]}, each={"turns": turns}),
        address="#open=depth:d1/1/1",
    )
    said = ".happened [data-role='model'] pre"
    assert len(page.one(said)) < 400
    page.click(".happened .unfold")
    assert page.one(said) == turns[0].content


def test_a_flipped_task_is_shown_before_and_after_side_by_side(visit, compared):
    page = visit(compared)
    page.click(".flips a:nth-of-type(2)")
    assert page.all(f"{OPEN} .happened .label") == ["passed", "wrong_state"]
    before, now = page.all(f"{OPEN} .happened", "getBoundingClientRect().toJSON()")
    assert before["top"] == now["top"] and before["right"] <= now["left"]
    visit(compare(compared, compared.baseline.at(None))).click(".flips a:nth-of-type(2)")
    assert "mostly passed in old" in page.one(f"{OPEN} .before")


def test_a_models_text_stays_text(visit, card):
    page = visit(card)
    page.choose("label", "malformed_call")
    page.click(".episode summary")
    assert "</script><img src=x" in page.one(f"{OPEN} .happened [data-role='model']")
    assert page.all("img") == []


def test_terms_are_explained_where_they_are_used(visit, tmp_path):
    page = visit(card_of(tmp_path / "run", {"depth:d1": passing(4, 4), "depth:d2": passing(2, 4)}))
    assert "saturated: At or beyond 0.05 or 0.95" in page.one(".dial > p.terms")


@pytest.mark.parametrize("width", [390, 760])
def test_no_table_is_clipped_on_a_small_screen(visit, compared, on_tools, width):
    ranking = installed().renderers["html"].render_ranking(rank([compared, compared.baseline]), Screen())
    for each in (compared, on_tools, ranking):
        page = visit(each, width)
        page.js("document.querySelectorAll('section > details').forEach((fold) => fold.open = true)")
        assert page.js(CLIPPED) == [] and page.js("document.documentElement.scrollWidth") <= width


def test_the_keyboard_keeps_its_place_in_a_run_that_is_drawn_a_page_at_a_time(visit, tmp_path):
    def focused():
        return page.js("document.activeElement.querySelector('.name').innerText")

    page = visit(card_of(tmp_path / "run", {"depth:d1": passing(100, 150)}, attempts=50))
    assert (page.one("#matches"), len(page.all(".episode"))) == ("150 of 150 episodes", 25)
    page.js("document.getElementById('more').focus()")
    page.press("Enter")
    assert (len(page.all(".episode")), focused()) == (50, "depth:d1/1/26")
    page.press("Tab", "Enter")
    assert page.all(f"{OPEN} .name") == [focused()] == ["depth:d1/1/27"]
    page.press("Enter")
    assert (page.all(OPEN), focused(), len(page.all(".episode"))) == ([], "depth:d1/1/27", 50)
    page.click("#causes small a")
    assert focused() == "depth:d1/3/1"


def test_it_has_a_dark_scheme(visit, card, tab):
    if not isinstance(tab, browsers.ChromiumTab):
        pytest.skip("Firefox cannot be told the scheme over BiDi")
    page, backgrounds = visit(card), set()
    for scheme in ("dark", "light"):
        page.page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.js("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
