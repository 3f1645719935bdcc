"""The benchmark's verdicts and its page. Nothing is timed here."""

import pytest

from bench.parts import measure_each
from bench.report import Report, write_into


@pytest.mark.parametrize(
    ("measured", "bound", "row"),
    [
        (2.5, {"most": 2.5}, "| at most 2.5 x | 2.50 x | met |"),
        (2.51, {"most": 2.5}, "| at most 2.5 x | 2.51 x | **missed** |"),
        ({"a": 4, "b": 1200}, {"least": 5}, "| at least 5 x | 4.00 x, at worst (a) | **missed** on 1 of 2 |"),
        ({"a": 9, "b": None}, {"least": 5}, "| at least 5 x |  | not run |"),
        (None, {"most": 1}, "| at most 1 x |  | not run |"),
    ],
)
def test_the_worst_figure_decides(measured, bound, row):
    report = Report()
    report.target("speed", measured, "x", **bound)
    assert report.markdown("").splitlines()[-1] == f"| speed {row}"


def test_the_page_has_only_what_is_marked_for_it():
    report = Report()
    for name, on_page in (("main", True), ("detail", False)):
        report.target(f"{name} target", 1, "x", most=2, on_page=on_page)
        report.table(f"{name} table", "", ("a",), [(1,)], on_page=on_page)
    page, whole = report.markdown("", for_page=True), report.markdown("")
    assert (page.count("main"), page.count("detail"), whole.count("main"), whole.count("detail")) == (
        2,
        0,
        2,
        2,
    )


@pytest.mark.parametrize(
    ("fault", "kept", "left"),
    [(KeyError, ["first", "last"], ["broken"]), (KeyboardInterrupt, ["first"], ["broken", "last"])],
)
def test_a_part_that_fails_loses_no_other_parts_figures(fault, kept, left):
    def broken(bench, report):
        raise fault

    def part(name):
        return lambda bench, report: report.target(name, 1, "x", most=2)

    report = Report()
    assert (
        measure_each({"first": part("first"), "broken": broken, "last": part("last")}, None, report) == left
    )
    assert [name for name in ("first", "last") if name in report.markdown("")] == kept


def test_writing_replaces_only_the_figures(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("above\n<!-- bench -->\nold\n<!-- /bench -->\nbelow\n")
    write_into(page, "new \\1\n")
    assert page.read_text() == "above\n<!-- bench -->\nnew \\1\n<!-- /bench -->\nbelow\n"
