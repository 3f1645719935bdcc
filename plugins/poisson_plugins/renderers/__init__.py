"""The formats of a card, a file for each."""
