"""`python -m poisson_tasks` is the `poisson-tasks` command."""

from poisson_tasks.cli import main

if __name__ == "__main__":
    main(prog_name="poisson-tasks")
