"""The frontier dials on a team's tools: one write, on every record of a set that must be worked out.

`suiting` finds the writes that can be asked for in that way, and `facts` what their records can be told apart
by. A task draws a `policy`, and `planting` lays records on which each condition and clause bears. The `round`
says which of them get the write; `request`, `handbook` and `solution` follow from that.

`staging` turns the round into the store's records, and `fitting` fits the team's listings to them.
`shortfalls` has the writes that do less than they say, `lists` the job of adding an item to a list, and
`shortcuts` the wrong ways that a task must fail. `world` puts it all together.
"""
