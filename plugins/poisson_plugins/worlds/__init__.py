"""The built-in worlds, a package each, and the drawing of values that fit a schema."""
