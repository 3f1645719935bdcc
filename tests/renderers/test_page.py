"""The HTML page in headless Chromium."""

import shutil

import pytest

from tests.cards.stored import card_of, passing

pytestmark = pytest.mark.browser

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, render, tmp_path):
    """Opens a card's page. The test fails if the page reports an error, opens a dialog or loads anything."""
    file, events = tmp_path / "card.html", []

    def open_page(card, width=1200, **options):
        file.write_text(render(card, "html"), encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(happened))
        page.on("request", lambda request: request.url == file.as_uri() or events.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    assert events == []


def test_filters_narrow_the_transcripts(visit, card):
    page = visit(card)
    assert page.inner_text("#matches") == "40 of 40 episodes"
    page.select_option("#arm", label="depth:d3")
    page.select_option("#label", "passed")
    assert page.locator(".episode .name").all_inner_texts() == ["depth:d3/1/1", "depth:d3/1/2"]
    page.select_option("#label", "")
    page.fill("#search", "BAD TOKEN")
    assert page.inner_text("#matches") == "8 of 40 episodes"


def test_a_cause_leads_to_its_episode_with_the_first_wrong_call_marked(visit, card):
    page = visit(card)
    page.click("#causes li:has-text('review.token') a")
    assert 'sent "T1"' in page.inner_text(".episode[open] [data-role='first wrong call']")


def test_a_models_text_stays_text(visit, card):
    page = visit(card)
    page.select_option("#label", "malformed_call")
    page.click(".episode summary")
    assert "</script><img src=x" in page.inner_text(".episode[open] [data-role='model']")
    assert page.locator("img").count() == 0


def test_it_fits_a_phone_in_light_and_dark(visit, compared):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = visit(compared, width=360, color_scheme=scheme)
        page.click(".episode summary")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_large_run_is_drawn_a_page_at_a_time(visit, tmp_path):
    page = visit(card_of(tmp_path / "run", {"depth:d1": passing(4000, 4200)}, attempts=100))
    assert (page.inner_text("#matches"), page.locator(".episode").count()) == ("4,200 of 4,200 episodes", 25)
    page.click("#more")
    assert page.locator(".episode").count() == 50
