"""The next move of a model that gets everything right."""

from collections import defaultdict

from tests.solver import Solver
from tests.standin.exchange import Reply


class _NextCall(Exception):
    pass


class _Resumed(Solver):
    """The solver, fed the answers so far until it makes a call that has none yet."""

    def __init__(self, request):
        self.request, self.tools = request.prompt, request.tools
        self._environment = self
        self._answers = iter(request.answers)

    def call(self, name, arguments):
        if (answer := next(self._answers, None)) is None:
            raise _NextCall(name, arguments)
        lines = answer.split("\n")
        return lines[0].split()[1], [line[17:-1].strip() for line in lines]

    def verdict(self):
        return None


class Policy:
    """Plays the reference of any of `tasks`, and solves other ledger tasks from the conversation."""

    def __init__(self, tasks=()):
        self._tasks = defaultdict(list)
        for task in tasks:
            self._tasks[task.prompt, frozenset(tool.name for tool in task.tools)].append(task)

    def reply(self, request):
        made = len(request.answers)
        if self._tasks and (alike := self._tasks.get((request.prompt, frozenset(request.tools)))):
            # Levels of one dial may share a request, and then differ in their answers.
            fitting = (task for task in alike if list(task.reference_observations[:made]) == request.answers)
            calls = next(fitting, alike[0]).reference_calls[made : made + 1]
            return Reply(calls=calls) if calls else Reply("Done.")
        try:
            _Resumed(request).solve()
        except _NextCall as call:
            return Reply(calls=(call.args,))
        except (LookupError, TypeError, StopIteration, AssertionError):
            return Reply("I cannot do that.")
        return Reply("Done.")
