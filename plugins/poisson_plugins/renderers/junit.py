"""The card for a CI report: a test case for each arm and each own tool, and one for the run as a whole.

With gates, a case fails where a gate does, so that the report agrees with the exit code. Without any, a
case fails if one of its episodes did. An arm that could not be measured or an incomplete run is an error.
"""

from typing import NamedTuple

from poisson_tasks import hookimpl
from poisson_tasks.cards import WHOLE_RUN, Card, CardRenderer, Level, Screen, ToolRow, tables, tool_subject
from poisson_tasks.text import printable


class _Case(NamedTuple):
    name: str
    error: str | None
    failure: str | None
    output: list[str]
    skipped: str | None = None


class JUnit(CardRenderer):
    name = "junit"
    suffixes = (".xml",)

    def render(self, card: Card, screen: Screen) -> str:
        from xml.etree.ElementTree import Element, SubElement, indent, tostring

        cases = [_arm_case(card, level) for level in card.arms]
        cases += [*(_tool_case(card, row) for row in card.tools or ()), _run_case(card)]
        totals = {
            "name": printable(card.name),
            "tests": str(len(cases)),
            "errors": str(sum(bool(case.error) for case in cases)),
            "failures": str(sum(bool(case.failure and not case.error) for case in cases)),
            "skipped": str(sum(bool(case.skipped) for case in cases)),
        }
        suites = Element("testsuites", totals)
        suite = SubElement(suites, "testsuite", totals)
        properties = SubElement(suite, "properties")
        for name, value in tables.basis(card):
            SubElement(properties, "property", name=name, value=printable(value))
        for case in cases:
            element = SubElement(suite, "testcase", classname="poisson-tasks", name=printable(case.name))
            if problem := case.error or case.failure:
                SubElement(element, "error" if case.error else "failure", message=printable(problem))
            elif case.skipped:
                SubElement(element, "skipped", message=printable(case.skipped))
            SubElement(element, "system-out").text = printable("\n".join(case.output))
        indent(suites)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _arm_case(card: Card, level: Level) -> _Case:
    failed = level.scored - level.labels.get("passed", 0)
    ungated = f"{failed:,} of {level.scored:,} episodes failed" if failed else None
    rates = (
        [f"withheld: {level.withheld}"] if level.withheld else [f"strict {level.strict}, leaky {level.leaky}"]
    )
    causes = [
        f"{cause.arms[level.arm]:,} like {cause.text}" for cause in card.causes if level.arm in cause.arms
    ]
    failure = _gate_failures(card, level.arm) if card.gates else ungated
    error = level.unmeasured and f"withheld: {level.unmeasured}"
    return _Case(level.arm, error, failure, [*rates, tables.labels(level), *causes])


def _tool_case(card: Card, row: ToolRow) -> _Case:
    name, failed = tool_subject(row.name, card.row_noun), row.asked - row.passed
    ungated = f"{failed:,} of {row.asked:,} episodes failed" if failed else None
    output = [f"{row.passed:,} of {row.asked:,} passed", *tables.tool_story(row)]
    return _Case(name, None, _gate_failures(card, name) if card.gates else ungated, output, row.not_asked)


def _run_case(card: Card) -> _Case:
    said = [reading.says for contrast in tables.by_cost(card) for reading in contrast.readings]
    compared = [card.comparison.says] if card.comparison else []
    opening = [" ".join(row) for row in tables.costliest(card).rows]
    opening += [tables.cause(card, cause) for cause in card.causes[: tables.OPENING_CAUSES]]
    output = [card.headline, *compared, *opening, *said, *card.notes, tables.limits(card)]
    error = None if card.complete else "the run is incomplete"
    return _Case(WHOLE_RUN, error, _gate_failures(card, WHOLE_RUN), output)


def _gate_failures(card: Card, subject: str) -> str:
    return "; ".join(
        f"{gate.name}: {gate.failures[subject]}" for gate in card.gates if subject in gate.failures
    )


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [JUnit()]
