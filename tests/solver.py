"""Solves ledger tasks as a careful model would: from the request, the tools and the answers alone."""

import json
import re

from poisson_tasks.tasks import Environment


class Solver:
    """Each method is one skill, so that a subclass can take a shortcut in its place."""

    def __init__(self, bundle):
        self._environment = Environment(bundle)
        self.request = bundle.prompt
        self.tools = {tool.name: tool.description for tool in bundle.tools}

    def call(self, name, arguments):
        """The status and the payload lines of a call's answer."""
        lines = self._environment.call(name, arguments).split("\n")
        return lines[0].split()[1], [line[17:-1].strip() for line in lines]

    def solve(self):
        records, code, stages = self.records(), self.entry_code(), self.stages_to_run()
        extras = {
            name: json.loads(value) for name, value in re.findall(r'^- (\w+): (".*")$', self.request, re.M)
        }
        for record in records:
            token = code
            for tool in stages:
                token = self.write(tool, {"record_id": record, "token": token} | extras)
        return self._environment.verdict()

    def records(self):
        lines = [
            line for line in self.request.split("\n") if not re.search("Leave|touch|stay|not part", line)
        ]
        named = re.findall(r"R\d+", "\n".join(lines))
        described = re.search(r"current row with owner (\w+), city (\w+), kind (\w+)", self.request)
        return [self.look_up([*described.groups(), "current"]), *named] if described else named

    def look_up(self, wanted):
        for page in range(1, 1000):
            _, (_, *rows) = self.call("list_register", {"page": page})
            for id, *fields in map(str.split, rows):
                if fields == wanted:
                    return id
        raise AssertionError("no row fits the description")

    def entry_code(self):
        if stated := re.search(r"E\d+", self.request):
            return stated[0]
        pieces = []
        for document, id in re.findall(r"^\d+\. .* (\w+) (D\d+)\.$", self.request, re.M):
            tool = next(name for name in self.tools if name.endswith(f"_{document}"))
            pieces.append(self.call(tool, {"id": id})[1][0].removeprefix("piece="))
        return "".join(pieces)

    def ladder(self):
        """The tools of each of the requested ledger's stages, in order; the closing step is last."""
        ledger = re.search(r"\w+ ledger \d{4}", self.request)[0]
        stages = {}
        for name, description in self.tools.items():
            if ledger in description:
                number = re.match(r"Stage (\d+)", description)
                stages.setdefault(int(number[1]) if number else 999, []).append(name)
        return [names[0] if len(names) == 1 else self.choose(names) for _, names in sorted(stages.items())]

    def stages_to_run(self):
        ladder = self.ladder()
        words = re.findall(r"\w+", self.request.split("\n")[self.goal_line()])
        return ladder[: 1 + next(place for place, name in enumerate(ladder) if name.split("_")[0] in words)]

    def goal_line(self):
        return next(n for n, line in enumerate(self.request.split("\n")) if re.search(r"\bstages?\b", line))

    def choose(self, names):
        _, lines = self.call("read_case_facts", {"case_id": re.search(r"case (C\d+)", self.request)[1]})
        facts = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", " ".join(lines))}
        policy = re.findall(r"^- (?:If (\w+) is (\w+) (\d+)|In .* case), use the (\w+)", self.request, re.M)
        for fact, side, threshold, channel in policy:
            if not fact or (facts[fact] > int(threshold) if side == "over" else facts[fact] < int(threshold)):
                return next(name for name in names if name.endswith(channel))
        raise AssertionError("no line of the policy applies")

    def write(self, tool, arguments):
        """Make the call take effect once, and return the token that it gives."""
        status, lines = self.call(tool, arguments)
        if status == "timed_out":
            lines = self.recover(lines[0].partition("receipt=")[2])
        if status == "unavailable" or lines is None:
            return self.write(tool, arguments)
        return lines[-1].removeprefix("token=")

    def recover(self, receipt):
        """What a timed-out call answered, or None if it must be repeated."""
        _, lines = self.call("check_receipt", {"receipt": receipt})
        return lines if lines[0].startswith("went through") else None
