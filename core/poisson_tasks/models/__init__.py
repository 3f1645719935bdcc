"""Calling a model: providers, keys, prices, HTTP, and reading what a server sends back."""
