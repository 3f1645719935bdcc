"""The generator that the records world and own tools share.

A task is made in this order: a job is drawn from the `chores` of a `domain`; records are planted so that it
has one answer (`scenario`); an `api` gives them a form; the job is put into words (`wording`); and its
`solution` is worked out on the store. `world` does these in turn.
"""
