"""A question about the records that refer to the job's record: a total, a count, the latest or the largest.

The table is as long at every level, and its values are the same. The level is how many rows refer to it.
"""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from poisson_plugins.worlds.jobs.api import Api
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.english import filled, with_article
from poisson_plugins.worlds.jobs.everyday.needs import (
    label,
    measures,
    only_asks,
    sums_of,
)
from poisson_plugins.worlds.jobs.everyday.telling import Telling
from poisson_plugins.worlds.jobs.everyday.working import Working
from poisson_plugins.worlds.jobs.planting import Row, plant_table
from poisson_plugins.worlds.jobs.scenario import Scenario
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import pool
from poisson_tasks.draws import Draws
from poisson_tasks.knobs import QUESTION, Plan, Question

#: The rows that refer to other records even at the top level.
_OTHER_ROWS = 14
_VERBS = ("work out", "find out", "check")
#: By kind of field, the words for the lower end and for the upper.
_AT_MOST = {"date": ("{} or earlier", "{} or later"), "": ("{} or less", "{} or more")}
_ENDS = {"date": ("earliest", "latest"), "": ("lowest", "highest")}


class Questions:
    """The question of one task. Making it adds the table that it is about to the scenario."""

    def __init__(self, job: Scenario, tables: list[tuple[Entity, str]], plan: Plan, draws: Draws) -> None:
        self._job, self._is_whole_request = job, only_asks(plan)
        self._stream = stream = Stream(draws, "question")
        self.entity, self._link = entity, link = stream.pick(
            [each for each in tables if sums_of(each[0])] or tables
        )
        most, subject = plan.wants["question"], job.subject
        rows = plant_table(entity, None, most + _OTHER_ROWS, stream)
        job.fill(entity, rows)
        # Those that bear on the answer at any level, in the order in which they come to.
        self._rows = rows[:most]
        # The first lies between the next two, so that neither end of the listing gives it away.
        table = stream.shuffled([*job.tables[entity.key], *rows])
        places = sorted(map(table.index, rows[:3]))
        for place, row in zip(places, (rows[1], rows[0], rows[2]), strict=True):
            table[place] = row
        job.tables[entity.key] = table
        others = [row for row in job.tables[subject.entity.key] if row is not subject.wanted]
        bearing = rows[: plan.amounts["question"]]
        for row in table:
            other = stream.pick(subject.near_misses if stream.chance(70) else others)
            row.values[link] = subject.wanted if row in bearing else other
        self._bearing = [row for row in table if row in bearing]
        self._draw_kind()

    def _draw_kind(self) -> None:
        """Choose what is asked, and set the first rows so that each shortcut has a wrong answer."""
        entity, stream = self.entity, self._stream
        names = measures(entity)
        dates = [name for name in names if entity.fields[name].date]
        amounts = [name for name in names if name not in dates]
        sums = sums_of(entity)
        kinds = ["count", "end", *["total"] * 2 * bool(sums), *["part"] * 2 * bool(sums and dates)]
        self._kind = kind = stream.pick(kinds)
        #: The field that is compared, the one that is asked for, and whether the upper end is wanted.
        self._by = by = stream.pick(
            dates if dates and (kind != "count" or not amounts or stream.chance(50)) else amounts
        )
        self._of = stream.pick(
            sums if kind in ("total", "part") else (amounts or dates) if kind == "end" else [by]
        )
        self._is_upper = stream.chance(70)
        ranked = sorted(pool(entity.fields[by]), reverse=not self._is_upper)
        first, second, third = self._rows[:3]
        if kind == "end":
            top = len(ranked) - 1 - stream.number() % (len(ranked) // 4)
            for row in self._rows:
                row.values[by] = ranked[top if row is first else stream.number() % top]
            for row in self._rows[1:] if self._of != by else ():
                row.values[self._of] = stream.other(pool(entity.fields[self._of]), [first.values[self._of]])
        elif kind != "total":
            middle = len(ranked) // 3 + stream.number() % (len(ranked) // 3 + 1)
            self._limit = ranked[middle]
            second.values[by] = stream.pick(ranked[:middle])
            if kind == "part":
                first.values[by], third.values[by] = stream.pick(ranked[middle:]), self._limit

    def draw(self, api: Api, telling: Telling, working: Working) -> Question:
        """Word the question, and add the reads that answer it to the solution."""
        entity, subject = self.entity, self._job.subject
        phrase = f"{self._stream.pick(_VERBS)} {self._phrase(telling)}"
        if self._is_whole_request:
            telling.asked = phrase
        first = "first " * (len(telling.remarks) > 1)
        words = (
            ""
            if self._is_whole_request
            else f"Also {phrase.replace('{it}', f'that {first}{subject.entity.noun}')}."
        )
        tie = f"{api.layouts[entity.key].names[self._link]}={subject.wanted.key}"
        pages = working.pages(entity, self._bearing[0], {self._link: subject.wanted})
        working.add(QUESTION + tie, pages, "goal" if self._is_whole_request else "aid")
        field = entity.fields[self._of]
        values = [self._shown(api, row.values[self._of]) for row in self._bearing]
        if self._kind == "count":
            return Question(words, sum(map(self._is_within, self._bearing)), "number", "<number>", values)
        counted = [row for row in self._bearing if self._kind == "total" or self._is_within(row)]
        answer = self._shown(api, sum(Decimal(str(row.values[self._of])) for row in counted))
        if field.date:
            return Question(words, answer, "date", "<YYYY-MM-DD>", values)
        return Question(
            words, answer, "number", f"<amount in {api.currency}>" if field.money else "<number>", values
        )

    def _is_within(self, row: Row) -> bool:
        if self._kind == "end":
            return row is self._rows[0]
        value = row.values[self._by]
        return bool(value >= self._limit if self._is_upper else value <= self._limit)

    def _shown(self, api: Api, value: Any) -> str:
        """A value of the field that is asked for, as an answer gives it."""
        field = self.entity.fields[self._of]
        if field.date:
            return (api.today + timedelta(int(value))).isoformat()
        return f"{Decimal(value) / 100:.2f}" if field.money else str(value)

    def _phrase(self, telling: Telling) -> str:
        """What is to be found out, with {it} for the record that the others refer to."""
        entity, by = self.entity, self._by
        tie = filled(entity.fields[self._link].which or "linked to {}", {"": "{it}"})
        tie = (
            tie.replace("that is ", "that are ")
            .replace("that was ", "that were ")
            .replace("that has ", "that have ")
        )
        records, status = f"{entity.nouns} {tie}", ", whatever their status" * bool(entity.states)
        among = f"the {records}{status}"
        asked, compared = label(entity, self._of), label(entity, by)
        scale = "date" if entity.fields[by].date else ""
        if self._kind == "total":
            return f"the total {asked} across all {among}"
        if self._kind == "end":
            end = f"the {_ENDS[scale][self._is_upper]} {compared}"
            return (
                f"{end} among {among}"
                if self._of == by
                else f"the {asked} of the one with {end} among {among}"
            )
        limit = _AT_MOST[scale][self._is_upper].format(telling.said(entity, by, self._limit))
        if self._kind == "count":
            return f"how many of the {records} have {with_article(compared)} of {limit}{status}"
        return f"the total {asked} across {among}, counting only those whose {compared} is {limit}"
