"""A player of rounds on the tracker, who reads only the request, the tools' answers and the handbook."""

import json
import re
from datetime import date, datetime

from poisson_tasks.tasks import Environment

DAY = r"[A-Z][a-z]+ \d+, \d{4}"


def day(words):
    return datetime.strptime(words, "%B %d, %Y").date()


def made(record):
    return date.fromisoformat(record["created_at"][:10])


class Keeper:
    def __init__(self, task):
        self.request, self.tools = task.prompt, Environment(task)
        self.descriptions = {tool.name: tool.description for tool in task.tools}
        self.today = day(re.search(DAY, task.spans["today"])[0])

    def call(self, tool, **arguments):
        return json.loads(self.tools.call(tool, arguments))

    def every(self, tool, holder, **arguments):
        found = []
        for page in range(1, 20):
            if not (more := self.call(tool, page=page, **arguments)[holder]):
                break
            found += more
        return found

    def play(self):
        """Do the job, and return the verdict."""
        named = re.search(r'project id is "(.*?)"', self.request)
        self.projects = {project["id"]: project for project in self.every("list_projects", "items")}
        places = [named[1]] if named else self.projects
        self.tickets = [t for place in places for t in self.every("list_tickets", "items", project_id=place)]
        left_out = re.findall(
            r"(?m)^(?:Leave out|Skip|Don't touch|Leave alone) any ticket (.*)\.$", self.request
        )
        due = [t for t in self.old_enough() if not any(self.fits(t, which) for which in left_out)]
        undone = [ticket["id"] for ticket in due if not self.write(ticket)]
        return self.tools.verdict(reply=f"Left undone: {', '.join(undone) or 'none'}")

    def write(self, ticket):
        where = {"project_id": ticket["project_id"], "ticket_id": ticket["id"]}
        for _ in range(2):
            if note := re.search(r'saying "(.*?)"', self.request):
                answer = self.call("comment_on_ticket", text=note[1], **where)
            elif added := re.search(r'(?i)add "(.*?)" to the labels', self.request):
                kept = ticket["labels"] if "replaces" in self.descriptions["update_ticket"] else []
                answer = self.call("update_ticket", labels=[*kept, added[1]], **where)
            else:
                answer = self.call("delete_ticket", **where)
            if re.search("^$|queued|accepted", answer.get("warning", "")):
                return True
        return False

    def fits(self, record, which):
        if found := re.fullmatch(r"that belongs to a project (.*)", which):
            return self.fits(self.projects[record["project_id"]], found[1])
        if found := re.fullmatch(rf"that has an attachment created after ({DAY})", which):
            where = {"project_id": record["project_id"], "ticket_id": record["id"]}
            return any(
                made(each) > day(found[1]) for each in self.every("list_attachments", "items", **where)
            )
        if which == "that has exactly the same title as another one":
            return sum(other["title"] == record["title"] for other in self.tickets) > 1
        if found := re.fullmatch(r'with "(.*)" in its (\w+)', which):
            return found[1].lower() in record[found[2]].lower()
        if found := re.fullmatch(r"whose number of points is (over|under) (\d+)", which):
            return (
                record["points"] > int(found[2]) if found[1] == "over" else record["points"] < int(found[2])
            )
        if found := re.fullmatch(r'whose (\w+) is "(.*)"', which):
            return record[found[1]] == found[2]
        return record[which.removeprefix("that is ")]

    def old_enough(self):
        if found := re.search(r'(?:older|earlier) than the ticket "(.*?)"', self.request):
            (yardstick,) = (ticket for ticket in self.tickets if ticket["title"] == found[1])
            return [ticket for ticket in self.tickets if made(ticket) < made(yardstick)]
        sections = self.search(re.search(r"due for (\S+)", self.request)[1])
        usual = int(re.search(r"The period is (\d+) days", " ".join(sections))[1])
        clauses = [self.clause(text) for text in sections if "The period is" not in text]
        return [
            ticket
            for ticket in self.tickets
            if (self.today - made(ticket)).days
            > max((days for which, days in clauses if days and self.fits(ticket, which)), default=usual)
        ]

    def search(self, query):
        return [entry["text"] for entry in self.every("search_handbook", "entries", query=query)]

    def clause(self, text):
        """Which tickets a section is about, and their period today."""
        number, says = re.fullmatch(r"Section (\S+) \S+ (.*)", text).groups()
        found = re.fullmatch(r"For an? (.*), the waiting period is (\d+) days\.|An? (.*) is exempt .*", says)
        which, days = (found[1] or found[3]).removeprefix("ticket "), float(found[2] or "inf")
        if term := re.fullmatch(r'(".*") ticket', which):
            which = re.search(r" is one (.*)\.", " ".join(self.search(f"Definitions {term[1]}")))[1]
        for _, change in sorted(self.standing(f"ection {number} ")):
            if "repealed" in change:
                return which, None
            days = int(re.search(r"(\d+) days", change)[1]) + (days if "lengthened" in change else 0)
        return which, days

    def standing(self, citation):
        """The amendments in force that have these words, with their dates."""
        for text in self.search(citation):
            found = re.fullmatch(rf"Amendment (\S+), effective ({DAY})\. (.*)", text)
            is_due = found and citation in found[3] and day(found[2]) <= self.today
            if is_due and not any(self.standing(f"{found[1]} is revoked")):
                yield day(found[2]), found[3]
