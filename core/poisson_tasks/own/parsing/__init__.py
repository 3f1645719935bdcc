"""From a tool file's bytes to JSON values, and from a `$ref` to the value that it names."""
