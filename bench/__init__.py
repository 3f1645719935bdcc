"""The benchmark: `python -m bench`. docs/performance.md has its method and its latest figures."""
