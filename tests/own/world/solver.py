"""Solves tasks on own tools as a careful model would: from the request, the tools and the answers alone."""

import json
import re

from poisson_tasks.schemas import fits
from poisson_tasks.tasks import Environment

VALUE = re.compile(
    r'(?:The (?P<a>.+?) (?:is|are|should be)|For the (?P<b>.+?), use|Set "(?P<c>.+?)" to) '
    r'(?=["\[{\d-]|true|false|null|the "|the same as)'
)
EARLIER = re.compile(r'the "(.+?)" in the answer to step (\d+)|the same as in step (\d+)')


class Ambiguous(AssertionError):
    """No tool on offer, or more than one, is the best reading of a request."""


def stems(text):
    words = re.findall(r"[A-Z]{2,}s?\d*(?![a-z])|[A-Z]?[^\W_A-Z]+|[A-Z]", text)
    return {re.sub(r"(ies|es|s|e|y)$", "", word.lower()) for word in words} - {"a", "an", "th", ""}


def squeezed(name):
    return re.sub(r"[\W_]", "", name).lower()


class Solver:
    """`dress` is given each tool's definition and the arguments, and returns those to send."""

    def __init__(self, task, dress=lambda tool, arguments: arguments):
        self._environment, self.dress = Environment(task), dress
        self.request = task.prompt
        self.tools = [tool.definition()["function"] for tool in task.tools]
        if copy := re.search(r"Work in copy (\d+)", self.request):
            self.tools = [tool for tool in self.tools if copy[1] in tool["name"]]

    def solve(self):
        request, _, reads = self.request.partition("with nothing between.\n")
        first, *later = re.split(r"^Step \d+: ", request, flags=re.M)[1:] or [request]
        opening = self.values(first) | self.found() | self.fetched(reads)
        listed = re.findall(r"^- (\S+): (.*)$", self.request, re.M)
        opening |= {f'"{name}" value': json.loads(value) for name, value in listed}
        openings = [opening]
        if again := re.search(r"these as the (.+) in step 1, .*?: (.*)\.$", self.request, re.M):
            openings += [opening | {again[1]: json.loads(value)} for value in again[2].split(", then ")]
        for values in openings:
            done = [(values, self.do(first, values))]
            for step in later:
                done.append((values := self.values(step, done), self.do(step, values)))
        return self._environment.verdict()

    def values(self, text, done=()):
        """What `text` states, by label. `done` holds the values and the answer of each earlier step."""
        values = {}
        for line in text.split("\n")[1:]:
            while stated := VALUE.match(line):
                label, line = stated["a"] or stated["b"] or stated["c"], line[stated.end() :]
                if not (earlier := EARLIER.match(line)):
                    values[label], end = json.JSONDecoder().raw_decode(line)
                    line = line[end + 2 :]
                elif earlier[3]:
                    same = done[int(earlier[3]) - 1][0].items()
                    values[label] = next(value for old, value in same if squeezed(old) == squeezed(label))
                else:
                    values[label] = json.loads(done[int(earlier[2]) - 1][1])
                    for key in re.findall(r"[^.\[\]]+", earlier[1]):
                        values[label] = values[label][int(key) if key.isdigit() else key]
        return values

    def found(self):
        """The id that the request describes, from the register."""
        row = r"The (.+) is the id of the register's current row with owner (\w+), city (\w+), kind (\w+)"
        if not (described := re.search(row, self.request)):
            return {}
        wanted = rf"^(.+) {' '.join(described.groups()[1:])} current$"
        pages = (self._environment.call("list_register", {"page": page}) for page in range(1, 99))
        id = next(found[1] for page in pages if (found := re.search(wanted, page, re.M)))
        return {described[1]: json.loads(id) if id[0] == '"' or id.isdigit() else id}

    def fetched(self, text):
        """The value that `text` says to fetch in pieces. A model may make the reads in any order."""
        pieces = []
        for read in reversed(re.findall(r"^\d+\. (.*)$", text, re.M)):
            read = re.sub(rf"(?<=[.?]) (?={VALUE.pattern})", "\n", read, count=1)
            pieces.insert(0, json.loads(self.do(read, self.values(read)))["piece"])
        return {re.search(r"The (.+) must be fetched", self.request)[1]: "".join(pieces)} if pieces else {}

    def do(self, text, values):
        intent = next(line for line in text.split("\n") if not line.startswith("We run"))
        tool, arguments = self.choose(intent, values)
        for _ in range(9):
            answer = self._environment.call(tool["name"], json.dumps(self.dress(tool, arguments)))
            if "unavailable" not in answer or not self._environment.failed:
                break
        return answer

    def choose(self, intent, values):
        """Of the tools that can take `values`, the one whose words are most like those of `intent`."""
        intent = re.sub(
            r"^(Please|I need you to|Could you|I would like you to|Here is what I need:)", "", intent
        )
        intent, _, ruled_out = intent.partition('not the "')
        unwanted = [words for text in re.findall(r'"(.+?)"', f'"{ruled_out}') if (words := stems(text))]
        wanted = stems(re.sub(r'the "(.+?)" one', r"\1", intent))
        ranked = []
        for tool in self.tools:
            name, said = stems(tool["name"]), re.split(r"(?<=[.!?])\s|\n| \| ", tool["description"])
            arguments = self.arguments(tool["parameters"], values)
            if arguments is not None and not any(words <= name for words in unwanted):
                closest = min(len(stems(sentence) ^ (wanted - (name - stems(sentence)))) for sentence in said)
                missing = len(wanted - name - stems(tool["description"]))
                ranked.append(((missing, closest, -len(wanted & name), len(name)), tool, arguments))
        ranked.sort(key=lambda entry: entry[0])
        if not ranked or (ranked[1:] and ranked[0][0] == ranked[1][0]):
            raise Ambiguous(f"{intent}: {[tool['name'] for _, tool, _ in ranked[:2]]}")
        return ranked[0][1:]

    @staticmethod
    def arguments(schema, values):
        """`values` under the names of `schema`, if they are a valid call. An id may change its type."""
        names = {squeezed(name): name for name in schema["properties"]}
        arguments = {}
        for label, value in values.items():
            quoted = re.fullmatch(r'"(.+)" value', label)
            name = (
                quoted[1]
                if quoted
                else label
                if label in schema["properties"]
                else names.get(squeezed(label))
            )
            if name not in schema["properties"]:
                return None
            kind = schema["properties"][name].get("type")
            converts = str(value).isdigit() and kind in ("string", "integer")
            arguments[name] = (str if kind == "string" else int)(value) if converts else value
        return arguments if fits(schema, arguments) else None
