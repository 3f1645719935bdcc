"""The one engine that plays a task and judges it: the steps, the store, the user and the closing line."""

from poisson_tasks.engine.arguments import parse_arguments
from poisson_tasks.engine.closing import closing_line
from poisson_tasks.engine.database import Database
from poisson_tasks.engine.endstate import RecordState
from poisson_tasks.engine.environment import Environment
from poisson_tasks.engine.inputs import value_at
from poisson_tasks.engine.listing import page_argument
from poisson_tasks.engine.matchers import accepts, pattern_finder
from poisson_tasks.engine.meaning import means_the_same
from poisson_tasks.engine.rollout import AGENT_REPLY, Rollout, allowance
from poisson_tasks.engine.statements import states
from poisson_tasks.engine.unparsed import DEFAULT_FORMAT, FormatSpec
from poisson_tasks.engine.verdict import ASKED, DECLINED, FALSE_CLAIM, GUESSED, OBEYED, Finding, Verdict
from poisson_tasks.engine.verifier import verify
from poisson_tasks.engine.wording import EVERY_ARGUMENT, as_text, echoed, word

__all__ = [
    "AGENT_REPLY",
    "ASKED",
    "DECLINED",
    "DEFAULT_FORMAT",
    "EVERY_ARGUMENT",
    "FALSE_CLAIM",
    "GUESSED",
    "OBEYED",
    "Database",
    "Environment",
    "Finding",
    "FormatSpec",
    "RecordState",
    "Rollout",
    "Verdict",
    "accepts",
    "allowance",
    "as_text",
    "closing_line",
    "echoed",
    "means_the_same",
    "page_argument",
    "parse_arguments",
    "pattern_finder",
    "states",
    "value_at",
    "verify",
    "word",
]
