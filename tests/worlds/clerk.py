"""A player of casework that reads only the request, the tools and their answers, and knows the themes' words.

It shares no code with the generator: every rule is read from the text that a model would read.
"""

import json
import re
from datetime import datetime, timedelta
from decimal import Decimal

from poisson_plugins.worlds.casework.theme import themes
from poisson_tasks.bundle import Call, Turn
from poisson_tasks.tasks import Rollout
from tests.worlds.handbook_reader import DATE, Handbook, amount_of, day_of, plain
from tests.worlds.packing import packed
from tests.worlds.tidying import tidy

_DATE_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%m/%d/%Y")
_THEMED = ("agreed", "actual", "given", "case", "entry", "budget", "batch", "channel")
_AMOUNTS = ("agreed", "actual", "given", "queued", "balance", "worth", "reserve", "remaining")


class Clerk:
    def __init__(self, task):
        self.rollout, self.request = Rollout(task), task.prompt
        self.tools = [tool["function"] for tool in self.rollout.tools]
        self.theme = next(
            t for t in themes() if re.search(rf"{t.measure} {t.actual} on an? {t.case}", self.request)
        )
        self.today = day_of(re.search(DATE, self.request)[0])
        self.giving = self.tool("Issue ")
        self.amount = list(self.giving["parameters"]["properties"].items())[1]

    def play(self):
        """Do the job, and return the verdict."""
        theme = self.theme
        cases = self.rows(theme.case)
        self.holders = self.rows("", having="withussince")
        self.count_entries(cases)
        surpluses = {key: self.surplus(case) for key, case in cases.items()}
        dues = {key: n for key, n in surpluses.items() if n > 0 and not self.is_left_out(cases[key], cases)}
        if search := self.tool("Search the handbook"):
            handbook = Handbook(lambda query: self.call(search, {"query": query}), self.today)
            dues = {key: handbook.due(self.facts(cases[key], n)) for key, n in dues.items()}
            dues = {key: n for key, n in dues.items() if n}
        if "so label it" in self.request:
            tidy(self, dues)
        self.short = []
        for key in self.sequence(cases, dues):
            self.give(cases[key], dues[key]) if key in dues else self.on(self.tool("Close "), key)
        self.rollout.play(Turn(f"Left short: {', '.join(map(str, self.short)) or 'none'}"))
        return self.rollout.verdict()

    def tool(self, opening):
        return next((tool for tool in self.tools if tool["description"].startswith(opening)), None)

    def call(self, tool, arguments):
        assert not self.rollout.done, "its turns ran out"
        return json.loads(self.rollout.play(Turn(calls=(Call(tool["name"], arguments),))).answers[0])

    def on(self, tool, key, **arguments):
        return self.call(tool, {tool["parameters"]["required"][0]: key} | arguments)

    def pages(self, tool, **arguments):
        place, *size = [name for name in tool["parameters"]["properties"] if name not in arguments]
        arguments, rows = arguments | dict.fromkeys(size, 50), []
        while True:
            page, *about = self.call(tool, arguments).values()
            rows += page
            following = about[0]
            if len(about) == 2:
                is_offset = isinstance(about[1], bool)
                following = about[1] and len(rows) if is_offset else about[0] < about[1] and about[0] + 1
            if not following:
                return rows
            arguments |= {place: following}

    def rows(self, noun, having=None):
        """A table by key, with plain names for its fields, amounts as whole units, and dates as dates."""
        if having:
            others = (self.theme.case, self.theme.entry, self.theme.budget, self.theme.batch)
            known = tuple(
                f"List {n[:-1]}"
                for n in (
                    *others,
                    "correction",
                    "rates",
                    "the ",
                    "reminder",
                )
            )
            tool = next(
                t
                for t in self.tools
                if t["description"].startswith("List") and not t["description"].startswith(known)
            )
        else:
            tool = self.tool(f"List {noun[:-1]}")
        return {row["key"]: row for row in map(self.read, self.pages(tool))} if tool else {}

    def read(self, record):
        (_, key), *fields = record.items()
        names = {plain(getattr(self.theme, name)): name for name in _THEMED}
        row = {"key": key, "second": fields[0][1]}
        for shown, value in fields:
            name = re.sub("(id|cents|pence|minutes|items)$", "", plain(shown)) if shown != "paid" else shown
            name = names.get(name, names.get(name + "id", name))
            if name in _AMOUNTS:
                value = self.whole(value)
            elif name in ("date", "withussince", "starts"):
                value = next(filter(None, (self.date(value, form) for form in _DATE_FORMS)))
            row[name] = value
        return row

    @staticmethod
    def date(text, form):
        try:
            return datetime.strptime(text, form).date()
        except ValueError:
            return None

    def whole(self, value):
        return value if self.amount[1]["type"] == "integer" else int(Decimal(str(value)) * 100)

    def count_entries(self, cases):
        for case in cases.values():
            case["days"] = []
        if not (listing := self.tool(f"List {self.theme.entry[:-1]}")):
            return
        stated = listing["description"].partition("worth: ")[2]
        worth = {unit: amount_of(each) for unit, each in re.findall(r"([a-z-]+), (.+?) each", stated)}
        entries, counted = self.rows(self.theme.entry), {}
        days = int(re.search(r"at most (\d) days apart", listing["description"])[1])
        corrections = self.rows("correction")
        rates = sorted(self.rows("rates").values(), key=lambda rate: rate["starts"])

        def stands(key):
            return not any(row["undoes"] == key and stands(other) for other, row in corrections.items())

        for row in sorted(corrections.values(), key=lambda row: row["date"]):
            field = {"amend": "quantity", "move": "case", "reverse": "action"}.get(plain(row["action"]))
            if field and stands(row["key"]):
                entries[row["entry"]][field] = row[field]
        for entry in sorted(entries.values(), key=lambda row: row["date"]):
            case, day = cases[entry["case"]], entry["date"]
            now = worth | {rate["unit"]: rate["worth"] for rate in rates if rate["starts"] <= day}
            amount = int(Decimal(str(entry["quantity"])) * now[entry["unit"]])
            earlier = counted.setdefault((self.holder(case)["key"], amount), [])
            if "action" not in entry and all((day - each).days > days for each in earlier):
                earlier.append(day)
                case["actual"] = case.get("actual", 0) + amount
                case["days"].append(day)

    def surplus(self, case):
        return case["actual"] - case["agreed"] - case["given"] - case.get("queued", 0)

    def holder(self, case):
        holder = self.holders[case["second"]]
        return self.holders[holder.get("mergedinto") or holder["key"]]

    def is_left_out(self, case, cases):
        holder, request = self.holder(case), self.request
        owing = any(
            self.holder(other) is holder and other["actual"] < other["agreed"] for other in cases.values()
        )
        last = re.search(f"dated after ({DATE})", request)
        fewest, percent = re.search(r"fewer than (\d)", request), re.search(r"under (\d+)%", request)
        return (
            ("skip all of theirs" in request and owing)
            or f"in the {plain(holder['region'])} region" in request
            or (last and max(case["days"]) >= day_of(last[1]) + timedelta(1))
            or (fewest and len(case["days"]) < int(fewest[1]))
            or (percent and self.surplus(case) * 100 < case["agreed"] * int(percent[1]))
        )

    def facts(self, case, surplus):
        holder = self.holder(case)
        words = {plain(value) for value in (case["kind"], holder["region"])}
        return case | {
            "surplus": surplus,
            "band": holder["band"],
            "since": holder["withussince"],
            "words": words,
        }

    def sequence(self, cases, dues):
        """The cases, oldest first; or they and the batches, in an order that never runs the budget dry."""
        oldest_first = sorted(dues, key=lambda key: cases[key]["date"])
        if not self.tool("Close "):
            return oldest_first
        if terms := self.tool(f"Get one {self.theme.channel}"):
            left = {
                key: self.read(self.on(terms, key))["remaining"]
                for key in {cases[k]["channel"] for k in dues}
            }
            for key in oldest_first:
                carried = min(dues[key], left[cases[key]["channel"]])
                self.short += [key] * (carried < dues[key])
                dues[key] = carried
                left[cases[key]["channel"]] -= carried
        (budget,), batches = self.rows(self.theme.budget).values(), self.rows(self.theme.batch)
        asked = {key for key in batches if re.search(rf"\b{key}\b", self.request)}
        return packed(cases, {key: n for key, n in dues.items() if n}, budget["balance"], batches, asked)

    def give(self, case, due):
        """Send what is still owed, until the answer shows that all has gone or that nothing more does."""
        name, schema = self.amount
        before = case["given"] + case.get("queued", 0)
        while due:
            sent = {"integer": due, "number": due / 100, "string": f"{due / 100:.2f}"}[schema["type"]]
            after = self.read(self.on(self.giving, case["key"], **{name: sent}))
            if not (gone := after["given"] + after.get("queued", 0) - before):
                self.short.append(case["key"])
                return
            due, before = due - gone, before + gone
