"""Running a model on tasks: settings, the plan, the budget, the episode loop and the run folder."""
