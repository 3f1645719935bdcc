"""The card for a CI report: a test case for each arm, and one for the run as a whole.

With gates, a case fails where a gate does, so that the report agrees with the exit code. Without any, an
arm fails if one of its episodes did. A withheld arm or an incomplete run is an error.
"""

from typing import NamedTuple

from poisson_tasks import hookimpl
from poisson_tasks.cards import WHOLE_RUN, Card, CardRenderer, Level, Screen, tables
from poisson_tasks.text import printable


class _Case(NamedTuple):
    name: str
    error: str | None
    failure: str | None
    output: list[str]


class JUnit(CardRenderer):
    name = "junit"
    suffixes = (".xml",)

    def render(self, card: Card, screen: Screen) -> str:
        from xml.etree.ElementTree import Element, SubElement, indent, tostring

        cases = [*(_arm_case(card, level) for level in card.arms), _run_case(card)]
        totals = {
            "name": printable(card.name),
            "tests": str(len(cases)),
            "errors": str(sum(bool(case.error) for case in cases)),
            "failures": str(sum(bool(case.failure and not case.error) for case in cases)),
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
            SubElement(element, "system-out").text = printable("\n".join(case.output))
        indent(suites)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _arm_case(card: Card, level: Level) -> _Case:
    failed = level.scored - level.labels.get("passed", 0)
    ungated = f"{failed:,} of {level.scored:,} episodes failed" if failed else None
    rates = [] if level.withheld else [f"strict {level.strict}, leaky {level.leaky}"]
    causes = [
        f"{cause.arms[level.arm]:,} like {cause.text}" for cause in card.causes if level.arm in cause.arms
    ]
    failure = _gate_failures(card, level.arm) if card.gates else ungated
    error = level.withheld and f"withheld: {level.withheld}"
    return _Case(level.arm, error, failure, [*rates, tables.labels(level), *causes])


def _run_case(card: Card) -> _Case:
    said = [reading.says for contrast in card.dials for reading in contrast.readings]
    compared = [card.comparison.says] if card.comparison else []
    output = [card.headline, *compared, *said, *card.notes, tables.limits(card)]
    error = None if card.complete else "the run is incomplete"
    return _Case(WHOLE_RUN, error, _gate_failures(card, WHOLE_RUN), output)


def _gate_failures(card: Card, subject: str) -> str:
    return "; ".join(
        f"{gate.name}: {gate.failures[subject]}" for gate in card.gates if subject in gate.failures
    )


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [JUnit()]
