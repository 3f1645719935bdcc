"""Putting a job into words: how its records are described, and the request around them."""

import re
from collections.abc import Sequence
from typing import Any

from poisson_plugins.worlds.jobs import english, voices
from poisson_plugins.worlds.jobs.api import Api
from poisson_plugins.worlds.jobs.chains import WAITS_FOR
from poisson_plugins.worlds.jobs.domain import IT, NAME, VALUE, Entity
from poisson_plugins.worlds.jobs.english import filled, sentence
from poisson_plugins.worlds.jobs.planting import Row, Stop
from poisson_plugins.worlds.jobs.scenario import Scenario, Write
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import full_name
from poisson_tasks.draws import Draws

#: A longer description gets a sentence of its own, and the request says "that invoice".
_LONGEST_INLINE = 60
#: A sentence with more links than this could be read in several ways.
_MOST_HOPS_IN_A_SENTENCE = 2
_PERCENT_WITH_A_LEAD = 25
_PERCENT_WITH_A_REASON = 50
_FEWEST_TO_NUMBER = 3
_LONG_WORD = re.compile("[a-z]{4,}")


class Wording:
    """The words of one task. The voice is the same at every level; `hops` decides what is described."""

    def __init__(self, scenario: Scenario, api: Api, draws: Draws, hops: int) -> None:
        self._scenario, self._api, self._draws, self._hops = scenario, api, draws, hops
        voice = Stream(draws, "voice")
        self._month_first, self._twelve_hours = api.currency == "$", voice.chance(60)
        self.system_prompt = voice.pick(voices.SYSTEM_PROMPTS).format(scenario.domain.business)
        self.yes = voice.pick(voices.YESES)
        self._today, self._today_first = voice.pick(voices.TODAY), voice.chance(60)
        self._greeting, self._ask = voice.pick(voices.GREETINGS), voice.pick(voices.ASKS)
        self._thanks, self._lead = voice.pick(voices.THANKS), voice.pick(voices.LEADS)
        self._wants_a_lead = voice.chance(_PERCENT_WITH_A_LEAD)
        self._gives_a_reason, self._reason_first = voice.chance(_PERCENT_WITH_A_REASON), voice.chance(50)
        self._describing, self._phrasing = Stream(draws, "describing"), Stream(draws, "phrasing")

    def spans(self, subject: str | None = None) -> dict[str, str]:
        """The request. `subject` stands in for the description of the record that the job is on."""
        today, comma = self._api.today, "," * self._month_first
        spelled = english.day_and_month(today, self._month_first)
        dated = self._today.format(
            f"{english.WEEKDAYS[today.weekday()]}{comma} {spelled}{comma} {today.year}"
        )
        spans = {"today": dated, "goal": self._request(subject)}
        return spans if self._today_first else dict(reversed(spans.items()))

    def by_id(self, entity: Entity, row: Row) -> str:
        return f"{entity.noun} {'#' * isinstance(row.key, int)}{row.key}"

    def _request(self, subject: str | None) -> str:
        writes, stream = self._scenario.writes, self._phrasing
        leads, it = ([], subject) if subject else self._subject()
        reasons = self._reasons(writes[0])
        reason = stream.pick(reasons or [""]) if self._gives_a_reason else ""
        first, *more = self._phrases(writes[0], it)
        later = [self._phrases(write, f"the new {_noun_before(write)}")[0] for write in writes[1:]]
        if len(writes) >= _FEWEST_TO_NUMBER:
            items = [f"{n}. {sentence(phrase)}." for n, phrase in enumerate((first, *later), 1)]
            asked = ["\n".join([stream.pick(voices.SEVERAL), *items])]
        else:
            # A closing "please" would seem to belong to the phrase's last clause.
            ask = voices.ASKS[0] if "{}, please" in self._ask and ", " in first else self._ask
            asked = [ask.format(first)]
            asked += [stream.pick(voices.ALSO).format(phrase) for phrase in more]
            asked += [stream.pick(voices.THEN).format(phrase) for phrase in later]
        # A reason may speak of "the patient" or of "it", so it waits until something has said who that is.
        ordered = [*leads, reason, *asked] if self._reason_first and leads else [*leads, *asked, reason]
        opening, *rest = filter(None, ordered)
        goes_on = self._greeting.endswith((", ", ": "))
        text = " ".join([self._greeting + (opening if goes_on else sentence(opening)), *map(sentence, rest)])
        return text + (self._thanks.replace(" ", "\n", 1) if "\n" in text else self._thanks)

    def _subject(self) -> tuple[list[str], str]:
        """Any sentences that lead to the job's record, and what the job's own sentence then calls it."""
        stops, hops = self._scenario.stops, self._hops
        if hops == 0:
            return [], self.by_id(stops[0].entity, stops[0].wanted)
        used, leads = stops_used(stops, hops), []
        last = self._own(used[-1].entity, used[-1].own, used[-1].wanted)
        if hops > _MOST_HOPS_IN_A_SENTENCE:
            *used, far = used
            detours = voices.FORGOTTEN_NAMES if used[-1].entity.name else voices.DETOURS
            leads.append(self._describing.pick(detours).format(self._through([used[-1], far], last)))
            last = f"that {used[-1].entity.noun}"
        write = self._scenario.writes[0]
        described, chore = self._through(used, last), write.chore
        # Beside further values, it could be unclear where a description ends, or which date is the new one.
        is_crowded = len(used) > 1 and (chore.verb == "create" or chore.names_others)
        traits = (stops[0].trait,) if len(used) > 1 else stops[0].own
        is_crowded |= chore.verb == "update" and any(name in traits for name in write.values)
        is_a_name = len(used) == 1 and stops[0].entity.name
        if (
            is_crowded
            or len(described) > _LONGEST_INLINE
            or (self._wants_a_lead and not (is_a_name or leads))
        ):
            lead = self._describing.pick(voices.SECOND_LEADS) if leads else self._lead
            return [*leads, lead.format(described)], f"that {stops[0].entity.noun}"
        return leads, described

    def _through(self, stops: list[Stop], last: str) -> str:
        """The first stop's record, described by way of the others. `last` describes the last one's."""
        described = last
        for stop in reversed(stops[:-1]):
            link = stop.link
            assert link
            if link.backward:
                described = "the " + filled(link.to.fields[link.field].back, {"": described})
            else:
                tie = filled(stop.entity.fields[link.field].which, {"": described})
                # "The performance of Hamlet on Friday" keeps a noun beside its "of".
                is_close = tie.startswith("of ") and link.to.name is not None
                noun = f"{stop.entity.noun} {tie}" if is_close else stop.entity.noun
                described = self._by_traits(stop.entity, (stop.trait,), stop.wanted, noun)
                described += "" if is_close else f" {tie}"
        return described

    def _own(self, entity: Entity, fields: tuple[str, ...], row: Row) -> str:
        if not entity.name:
            return self._by_traits(entity, fields, row)
        usual = "{}" if isinstance(entity.name, str) else f'the {entity.noun} "{{}}"'
        return filled(entity.called or usual, {"": full_name(row.values[NAME])})

    def _by_traits(self, entity: Entity, traits: tuple[str, ...], row: Row, noun: str = "") -> str:
        before: list[str] = []
        after: list[str] = []
        for name, field in entity.fields.items():
            if name in traits:
                said = {"": self._value(entity, name, row.values[name], self._describing)}
                (before if field.adjective else after).append(filled(field.adjective or field.which, said))
        return " ".join(["the", *before, noun or entity.noun, *after])

    def _value(self, entity: Entity, name: str, value: Any, stream: Stream) -> str:
        if name == NAME:
            return full_name(value)
        field = entity.fields[name]
        if field.ref:
            other = self._scenario.entities[field.ref]
            own = self._scenario.own_fields(other)
            is_described = self._hops and self._api.has((other.key, "list"))
            return self._own(other, own, value) if is_described else self.by_id(other, value)
        if field.date:
            return english.say_date(self._api.today, value, stream, self._month_first)
        if field.time:
            return english.say_time(value, self._twelve_hours)
        if field.money:
            return english.say_money(value, self._api.currency)
        if field.number:
            return english.say_number(value)
        return f'"{value}"' if field.text else english.either(value, "and") if field.tags else str(value)

    def _phrases(self, write: Write, it: str) -> list[str]:
        """What a write asks for: one phrase, or one for each field of an update."""
        (verb, entity, detail), stream = write.chore, self._phrasing
        stated = [name for name in write.values if verb != "create" or name in write.chore.given]
        said = {name: self._value(entity, name, write.values[name], stream) for name in stated}
        if verb == "update":
            phrases = []
            for name, value in write.values.items():
                field = entity.fields[name]
                ways = field.change or (field.on if value else field.off)
                phrases.append(_plainest(ways, {IT: it, VALUE: said[name]}, stream))
                it = f"the same {entity.noun}"
            return phrases
        if verb == "create":
            waits = stream.pick(voices.WAITING) if WAITS_FOR in write.values else ""
            return [_plainest(entity.create, said | {detail: it}, stream) + waits]
        ways = entity.delete if verb == "delete" else entity.actions[detail].ask
        return [_plainest(ways, said | {IT: it}, stream)]

    def _reasons(self, write: Write) -> tuple[str, ...]:
        verb, entity, detail = write.chore
        if verb == "act":
            return entity.actions[detail].why
        return entity.fields[detail].why if verb == "update" else ()


def stops_used(stops: list[Stop], hops: int) -> list[Stop]:
    """The stops that a request of so many look-ups speaks of. Going backward takes no look-up."""
    used = stops[:1]
    while hops > 1:
        link = used[-1].link
        assert link
        hops -= not link.backward
        used = stops[: len(used) + 1]
    return used


def _plainest(ways: Sequence[str], said: dict[str, str], stream: Stream) -> str:
    """One of the ways to ask that repeat the fewest words, unlike "that adjuster as adjuster"."""
    phrases = [filled(way, said) for way in ways]
    words = [_LONG_WORD.findall(phrase) for phrase in phrases]
    repeats = [len(found) - len(set(found)) for found in words]
    return stream.pick(
        [phrase for phrase, count in zip(phrases, repeats, strict=True) if count == min(repeats)]
    )


def _noun_before(write: Write) -> str:
    """The noun of the record that a later write of a chain needs."""
    return write.chore.subject.replace("_", " ")
