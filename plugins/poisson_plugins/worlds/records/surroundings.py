"""What a task has beside its job: the office's other records, lookalike tools, and further arguments."""

from pathlib import Path

from poisson_plugins.worlds.jobs.domain import Domain
from poisson_plugins.worlds.records.reading import built_in

#: Copies of the data that a tool may work on in place of the real thing: a name, and where that is.
COPIES = (
    ("sandbox", "the sandbox"),
    ("staging", "the staging system"),
    ("training", "the training system for new staff"),
    ("demo", "the demo account"),
    ("test", "the test environment"),
    ("preview", "the preview of the next software release"),
    ("backup", "last night's backup"),
    ("legacy", "the old system, which is no longer used"),
    ("scratch", "a scratch copy for trying things out"),
    ("qa", "the QA environment"),
    ("dev", "the developers' copy"),
    ("snapshot", "the auditors' snapshot"),
    ("rehearsal", "the migration rehearsal"),
    ("trial", "the vendor's trial account"),
    ("offline", "an offline copy that is never synced"),
    ("simulated", "the planning simulator"),
)

#: Bookkeeping that any write can be made to carry, with the pattern of its values.
SPARE_ARGUMENTS = {
    f"{kind}_{noun}": f"{kind[:2].upper()}-#####"
    for kind in ("audit", "approval", "billing", "case", "dispatch", "import", "session", "workflow")
    for noun in ("ref", "code", "tag", "batch")
}


def office() -> Domain:
    """The records that every business keeps. Their tools fill a large block, and their reads a history."""
    return built_in(Path(__file__).with_name("domains") / "office.toml")
