"""The table [own] of tasks.toml."""

from pydantic import Field

from poisson_tasks.settings.sections import Section, Text


class FlowSection(Section):
    """A value that one tool returns and another takes."""

    source: Text = Field(alias="from", description="TOOL.FIELD, in the first tool's answer.")
    to: Text = Field(description="TOOL.PARAMETER, of the second tool.")


class OwnSection(Section):
    """Your own tools, in place of the built-in worlds."""

    file: Text = Field(description="The tool file.")
    cases: Text | None = Field(
        default=None, description="A file of your own cases, to play in place of drawn tasks."
    )
    format: Text = Field(default="auto", description="Its format. Default: told from its shape.")
    name: Text | None = Field(
        default=None, description="What reports call the tool set. Default: after the file."
    )
    world: Text | None = Field(
        default=None, description="The file that says what each tool is for. Without it, all is inferred."
    )
    read: list[str] = Field(default=[], description="Tools that change nothing, by name or pattern.")
    write: list[str] = Field(default=[], description="Tools that change something, by name or pattern.")
    intents: dict[str, str] = Field(
        default={}, description="For a tool, what a person would ask for to get it used."
    )
    flow: list[FlowSection] = Field(default=[], description="Values that pass from one tool to another.")
