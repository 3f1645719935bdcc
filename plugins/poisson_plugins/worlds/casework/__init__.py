"""Casework: the many-record job of the records world, which five dials shape.

Each case, such as an invoice, has an agreed amount and an actual one, and the job is to give back each
surplus. A `theme` says what these are in a business, and the `book` holds the records. Each dial adds a
part that has a neutral setting: the `feed` of entries and the `conditions` (bulk), the `policy` and its
`handbook` (policy), the `schedule` (order), the `channels` (silent) and the `dependents` (ripple).
`reckoning` works out what is due from the records alone, and `job` proves that every part bears on it.
`ways` has the right way to do the job and its shortcuts, which `solution` turns into calls.
"""
