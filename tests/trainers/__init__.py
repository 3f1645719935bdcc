"""Tests with real trainers. Each file has a nox session, and an environment, of its own."""
