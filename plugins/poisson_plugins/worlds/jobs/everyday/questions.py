"""A question about the records that refer to the job's record: a total, a count, the latest or the largest.

The table is as long at every level, and its values are the same. The level is how many rows refer to it.
"""

from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal

from poisson_plugins.worlds.jobs.api import Api
from poisson_plugins.worlds.jobs.domain import Entity
from poisson_plugins.worlds.jobs.english import filled, with_article
from poisson_plugins.worlds.jobs.everyday.labels import label
from poisson_plugins.worlds.jobs.everyday.needs import measures, only_asks, sums_of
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
#: Of those, the share that refer to a near miss of the job's record.
_PERCENT_ON_A_NEAR_MISS = 70
_PERCENT_AT_THE_UPPER_END = 70
_VERBS = ("work out", "find out", "check")
#: By scale, the words for the lower end and for the upper.
_LIMITS = {"date": ("{} or earlier", "{} or later"), "amount": ("{} or less", "{} or more")}
_ENDS = {"date": ("earliest", "latest"), "amount": ("lowest", "highest")}
_PLURAL_VERBS = {"that is ": "that are ", "that was ": "that were ", "that has ": "that have "}

#: What is asked: how many are within a limit, the highest or lowest, a total, or the total within a limit.
_Kind = Literal["count", "end", "total", "part"]


class Questions:
    """The question of one task. Making it adds the table that it is about to the scenario."""

    def __init__(self, job: Scenario, tables: list[tuple[Entity, str]], plan: Plan, draws: Draws) -> None:
        self._job, self._is_whole_request = job, only_asks(plan)
        self._stream = stream = Stream(draws, "question")
        summable = [(entity, link) for entity, link in tables if sums_of(entity)]
        self.entity, self._link = entity, link = stream.pick(summable or tables)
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
            other = stream.pick(subject.near_misses if stream.chance(_PERCENT_ON_A_NEAR_MISS) else others)
            row.values[link] = subject.wanted if row in bearing else other
        self._bearing = [row for row in table if row in bearing]
        self._draw_kind()
        self._plant_values()

    def _draw_kind(self) -> None:
        """Choose what is asked, and of which fields."""
        entity, stream = self.entity, self._stream
        names = measures(entity)
        dates = [name for name in names if entity.fields[name].date]
        amounts = [name for name in names if name not in dates]
        sums = sums_of(entity)
        kinds: list[_Kind] = ["count", "end"]
        # Few tables can be added up, so where one can, each kind of total is twice as likely.
        if sums:
            kinds += ["total", "total"]
        if sums and dates:
            kinds += ["part", "part"]
        self._kind = kind = stream.pick(kinds)
        is_by_date = dates and (kind != "count" or not amounts or stream.chance(50))
        #: The field that is compared, the one that is asked for, and whether the upper end is wanted.
        self._by = stream.pick(dates if is_by_date else amounts)
        askable = {"count": [self._by], "end": amounts or dates, "total": sums, "part": sums}
        self._of = stream.pick(askable[kind])
        self._is_upper = stream.chance(_PERCENT_AT_THE_UPPER_END)

    def _plant_values(self) -> None:
        """Set the values of the first rows, so that each shortcut has a wrong answer."""
        entity, stream, kind, by = self.entity, self._stream, self._kind, self._by
        # The wanted end comes last. The extreme is in the last quarter, and a limit in the middle third.
        ranked = sorted(pool(entity.fields[by]), reverse=not self._is_upper)
        first, second, third = self._rows[:3]
        if kind == "end":
            top = len(ranked) - 1 - stream.number() % (len(ranked) // 4)
            for row in self._rows:
                row.values[by] = ranked[top if row is first else stream.number() % top]
            if (asked := self._of) != by:
                for row in self._rows[1:]:
                    row.values[asked] = stream.other(pool(entity.fields[asked]), [first.values[asked]])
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
            telling.asked, words = phrase, ""
        else:
            that = "that first" if len(telling.remarks) > 1 else "that"
            words = f"Also {phrase.replace('{it}', f'{that} {subject.entity.noun}')}."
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
        form = f"<amount in {api.currency}>" if field.money else "<number>"
        return Question(words, answer, "number", form, values)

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
        for singular, plural in _PLURAL_VERBS.items():
            tie = tie.replace(singular, plural)
        records, status = f"{entity.nouns} {tie}", ", whatever their status" if entity.states else ""
        among = f"the {records}{status}"
        asked, compared = label(entity, self._of), label(entity, by)
        scale = "date" if entity.fields[by].date else "amount"
        if self._kind == "total":
            return f"the total {asked} across all {among}"
        if self._kind == "end":
            end = f"the {_ENDS[scale][self._is_upper]} {compared}"
            wanted = end if self._of == by else f"the {asked} of the one with {end}"
            return f"{wanted} among {among}"
        limit = _LIMITS[scale][self._is_upper].format(telling.said(entity, by, self._limit))
        if self._kind == "count":
            return f"how many of the {records} have {with_article(compared)} of {limit}{status}"
        return f"the total {asked} across {among}, counting only those whose {compared} is {limit}"
