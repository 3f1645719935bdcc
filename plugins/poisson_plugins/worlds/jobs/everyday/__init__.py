"""The material for the dials about what users do: ask, decline, revise, planted and question.

`needs` says which jobs can carry them. Each material has a file, which may edit the scenario before the API
is made, and then says how `telling` words the job and how `working` solves it. `world` does these in turn.
"""
