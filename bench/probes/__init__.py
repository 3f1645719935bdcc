"""Programs that are each timed in a process of their own, some under a peer's interpreter.

A probe takes one JSON object on standard input, and prints JSON as its last line.
"""
