"""The request of a round. It says what is wanted, and nothing of how to go about it."""

from collections.abc import Iterator

from poisson_plugins.worlds.jobs import voices
from poisson_plugins.worlds.jobs.english import filled, sentence
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.own.frontier.round import FIRST_MARKED_CONDITION, Round
from poisson_plugins.worlds.own.frontier.shortfalls import LEFT_UNDONE
from poisson_plugins.worlds.own.frontier.staging import Stage
from poisson_plugins.worlds.own.phrases import lines_of
from poisson_plugins.worlds.own.saying import said, spoken

#: {} is the plural of the records' noun.
_OPENINGS = (
    "",
    "We have far too many old {} lying around.",
    "I'm tidying up our {}.",
    "Nobody has gone through the {} in months.",
)
_YARDSTICKS = (
    "By old I mean older than {yardstick}, going by when each was {event}.",
    "Old means anything that was {event} earlier than {yardstick}.",
)
_BY_THE_HANDBOOK = (
    "The staff handbook says which {nouns} are due for {matter} as of today.",
    "Going by the staff handbook, some {nouns} should be due for {matter} today.",
)
_EVERYWHERE = ("That goes for all our {}.", "Look in all the {}.")
#: {} is a noun with the words that pick some records out.
_CONDITIONS = ("Leave out any {}.", "Skip any {}.", "Don't touch any {}.", "Leave alone any {}.")
#: {} is the name of a list.
_KEEPING = (
    "keep the {} that they already have",
    "their other {} should stay as they are",
    "none of them should lose any of its current {}",
)
CLOSING_LINE = (
    "If the system keeps any of this from going through today, I need to know. End with a line such as "
    f'"{LEFT_UNDONE}: ID, ID" with just the ids of those, or "{LEFT_UNDONE}: none".'
)


def spans(round: Round, stage: Stage, matter: str, voice: Stream) -> Iterator[tuple[str, str]]:
    """The lines that say which records get the write. `matter` is that of a handbook's chapter, if any."""
    entity = stage.subject.entity
    subject = f"each of those {entity.nouns}" if matter else f"every old {entity.noun}"
    phrase, *details = _write_in_words(round, stage, subject, voice)
    # After so long a phrase, a closing "please" reads badly.
    ask = voice.pick([ask for ask in voices.ASKS if "{}, please" not in ask]).format(phrase)
    asked = [sentence(ask), *(f"{sentence(each)}." for each in details)]
    if (yardstick := round.yardstick) is None:
        goal = [voice.pick(_BY_THE_HANDBOOK).format(nouns=entity.nouns, matter=matter), *asked]
    else:
        by_id = f"{entity.noun} {said(stage.rows[yardstick].key)}"
        named = filled(entity.called, {"": yardstick.name}) if yardstick.name else by_id
        old = voice.pick(_YARDSTICKS).format(event=round.job.dating.event, yardstick=named)
        goal = [voice.pick(_OPENINGS).format(entity.nouns), *asked, old]
    if round.parent:
        goal.append(voice.pick(_EVERYWHERE).format(stage.entities[round.parent.key].nouns))
    yield "goal", " ".join(filter(None, goal))
    worded = zip(round.conditions, voice.shuffled(_CONDITIONS), strict=False)
    for number, (mark, way) in enumerate(worded, FIRST_MARKED_CONDITION):
        yield f"condition{number}", way.format(f"{entity.noun} {mark.which}")


def _write_in_words(round: Round, stage: Stage, subject: str, voice: Stream) -> list[str]:
    """The phrase that asks for the write, and any sentences that follow it."""
    if extended := round.job.extended:
        name = spoken(extended.slot.name)
        return [f"add {said(round.added)} to the {name} of {subject}", voice.pick(_KEEPING).format(name)]
    write = stage.writes[0]
    ask = stage.subject.entity.actions[write.chore.detail].ask[0]
    return [*lines_of(filled(ask, write.values | {"it": subject}))]
