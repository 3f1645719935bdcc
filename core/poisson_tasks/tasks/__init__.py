"""Generating tasks, playing them and judging episodes."""

from poisson_tasks.bundle import Bundle, Call, Turn
from poisson_tasks.engine import (
    DEFAULT_FORMAT,
    Environment,
    Finding,
    FormatSpec,
    Rollout,
    Verdict,
    allowance,
    verify,
)
from poisson_tasks.knobs.length import block_tokens, task_tokens
from poisson_tasks.tasks.bulk import file_stem, write_tasks
from poisson_tasks.tasks.checks import self_check
from poisson_tasks.tasks.contrasts import checked_tasks, contrasts, control_arms, describe_pins
from poisson_tasks.tasks.curriculum import Curriculum
from poisson_tasks.tasks.mix import Mix
from poisson_tasks.tasks.reward import reward
from poisson_tasks.tasks.source import TaskSource, generate
from poisson_tasks.tasks.storage import decode_bundle, read_bundles
from poisson_tasks.tasks.transcripts import ChatTranscript

__all__ = [
    "DEFAULT_FORMAT",
    "Bundle",
    "Call",
    "ChatTranscript",
    "Curriculum",
    "Environment",
    "Finding",
    "FormatSpec",
    "Mix",
    "Rollout",
    "TaskSource",
    "Turn",
    "Verdict",
    "allowance",
    "block_tokens",
    "checked_tasks",
    "contrasts",
    "control_arms",
    "decode_bundle",
    "describe_pins",
    "file_stem",
    "generate",
    "read_bundles",
    "reward",
    "self_check",
    "task_tokens",
    "verify",
    "write_tasks",
]
