"""The built-in plugins. Each is registered by entry point, as a third party's is."""
