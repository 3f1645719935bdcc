"""The shared generator's wording and solution, where a team's tools call for something more."""

import re
from typing import Any

from msgspec.structs import replace

from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.english import sentence
from poisson_plugins.worlds.jobs.planting import Row
from poisson_plugins.worlds.jobs.scenario import Write
from poisson_plugins.worlds.jobs.solution import Solution, tool_key
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.wording import Wording
from poisson_plugins.worlds.own.api import OwnApi
from poisson_plugins.worlds.own.choosing import is_given_its_key
from poisson_plugins.worlds.own.phrases import in_one_line, lines_of
from poisson_plugins.worlds.own.saying import as_a_moment, said
from poisson_plugins.worlds.own.scenario import OwnScenario
from poisson_tasks.bundle import Answer, Step
from poisson_tasks.engine import as_text, echoed

_NUMBERED = re.compile(r"([a-z ]+) \d")


class OwnWording(Wording):
    """Says a phrase's further lines as sentences after a request for one write, and else in brackets."""

    _scenario: OwnScenario
    _sentences: list[str] | None = None

    def _request(self, subject: str | None) -> str:
        self._sentences = [] if len(self._scenario.writes) == 1 else None
        request = super()._request(subject)
        if self._sentences:
            said = (f"{sentence(each)}." for each in self._sentences)
            request = " ".join([request.removesuffix(self._thanks), *said]) + self._thanks
        self._sentences = None
        # The number that tells two entities of one name apart is ours, and means nothing to a person.
        nouns = {entity.noun for entity in self._scenario.entities.values()}
        for numbered in filter(None, map(_NUMBERED.fullmatch, sorted(nouns))):
            request = re.sub(rf"\b{re.escape(numbered[0])}\b", numbered[1], request)
        return request

    def _phrases(self, write: Write, it: str) -> list[str]:
        phrase = super()._phrases(write, it)[0]
        if self._sentences is None:
            return [in_one_line(phrase)]
        ask, *self._sentences = lines_of(phrase)
        return [ask]

    def _by_traits(self, entity: Entity, traits: tuple[str, ...], row: Row, noun: str = "") -> str:
        return re.sub(
            r'( with the [\w ]+ "[^"]*") with ', r"\1 and ", super()._by_traits(entity, traits, row, noun)
        )

    def _subject(self) -> tuple[list[str], str]:
        first = self._scenario.writes[0].chore
        leads, it = ([], "") if first.verb == "create" and not first.detail else super()._subject()
        # A long noun is not said twice.
        return leads, re.sub(r"^that (?:[a-z]+ ){2,}(?=[a-z]+$)", "that ", it)

    def _value(self, entity: Entity, name: str, value: Any, stream: Stream) -> str:
        if isinstance(value, Row) and not self._api.has((entity.references[name], "list")):
            return said(value.key)
        for binding, slots in self._scenario.cast.parts:
            # The store compares such a value as an instant, however it is spelled.
            if binding.use.writes and name in slots and slots[name].shape.note("format") == "date-time":
                return as_a_moment(str(value))
        return super()._value(entity, name, value, stream)

    def by_id(self, entity: Entity, row: Row) -> str:
        return f'{entity.noun} "{row.key}"' if isinstance(row.key, str) else f"{entity.noun} {row.key}"


class OwnSolution(Solution):
    """Also solves a job that is a read, and one that is done on several records."""

    _scenario: OwnScenario
    _api: OwnApi

    def solve(self, hops: int) -> None:
        super().solve(hops)
        scenario = self._scenario
        for record, (row, writes) in enumerate(scenario.repeats.items(), 2):
            self._known.append(row)
            for number, write in enumerate(writes, 1):
                self._write(f"record{record}-write{number}", write)
        if len(self.read_backs) < len(scenario.writes):
            self.read_backs.clear()

    @property
    def known_keys(self) -> set[str]:
        """The ids that the request gives, or that the solution learns."""
        return {str(row.key) for row in self._known}

    def _write(self, name: str, write: Write) -> None:
        tool, cast = self._tool(tool_key(write)), self._scenario.cast
        if cast.listing:
            return
        arguments = self._api.arguments(tool_key(write), write.row, write.values)
        told = self._database.run(tool.operation, arguments).answer.text if tool.operation else ""
        if tool.writes:
            super()._write(name, write)
            # Where no read shows a write that timed out, its receipt gives this answer.
            self.steps[-1] = replace(self.steps[-1], answers=(Answer(told),))
        elif cast.asked_field:
            self._add(name, tool, arguments, "aid")
        else:
            answers = (Answer(told or as_text(echoed(tool, arguments))),)
            self.steps.append(Step(name, tool.name, arguments, answers, loose=True))

    def _add_near_miss(self, write: Write) -> None:
        binding = self._scenario.cast.parts[0].binding
        if binding.use.writes and binding.subject and not is_given_its_key(binding):
            super()._add_near_miss(write)
