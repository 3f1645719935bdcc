"""The settings of a project: reading and writing tasks.toml, and the recipes that it can name."""
