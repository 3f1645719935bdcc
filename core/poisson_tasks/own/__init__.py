"""Tasks on a team's own tools."""

from poisson_tasks.own.toolset import Effect, FieldPath, Flow, OwnTool, ToolSet

__all__ = ["Effect", "FieldPath", "Flow", "OwnTool", "ToolSet"]
