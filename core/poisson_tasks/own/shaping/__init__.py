"""From a schema as its author wrote it to one that stands alone and that providers accept.

`dialects` respells one schema's keywords, `normalising` applies that throughout and merges `allOf`,
`packing` gathers what one tool reaches, and `mending` changes what providers would reject.
"""
