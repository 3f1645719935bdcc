"""Reads a handbook's prose through its search, as a careful person would, and works out what is due."""

import re
from datetime import datetime
from decimal import Decimal
from functools import cache

DATE = r"(?:\d{1,2} [A-Z][a-z]+ \d{4}|[A-Z][a-z]+ \d{1,2}, \d{4})"
FIGURE = r"(?:[$\u20ac\u00a3][\d,]+(?:\.\d\d)?|[\d,]+(?:%| day| minute| item| percentage))"


def plain(name):
    return re.sub("[^a-z]", "", name.lower())


def day_of(text):
    return datetime.strptime(text, "%B %d, %Y" if "," in text else "%d %B %Y").date()


def amount_of(text):
    number = Decimal(re.search(r"[\d,]+(?:\.\d\d)?", text)[0].replace(",", ""))
    return int(number if text[0].isdigit() else number * 100)


class Handbook:
    def __init__(self, search, today):
        self._search, self._today = cache(search), today
        self.sections = [text for text in self.search("of surpluses") if "starts as" not in text]

    def search(self, query):
        sections, total = self._search(query).values()
        assert len(sections) == total, f"{query} has too many hits"
        return [section["text"] for section in sections]

    def citing(self, section):
        """All that speaks of a section or an amendment: by its number, its name or its kind."""
        number = section.split()[0]
        ways = [f") {number} " if number[0] == "A" else f"section {number} "]
        if named := re.search(r"\) (The \w+ ([\w ]+)): for", section):
            ways += [named[1], f"every {named[2]} in this handbook"]
        if term := re.search(r'\(Definitions\).+?"(\w+)"', section):
            ways.append(f'definition of "{term[1]}"')
        hits = ((way.lower(), text) for way in ways for text in self.search(way.strip(") ")))
        return [text for way, text in hits if way in text.lower() and text != section]

    def in_force(self, amendment, day):
        first, *last = map(day_of, re.findall(DATE, amendment))
        revokers = [text for text in self.citing(amendment) if "revoked" in text]
        return first <= day <= min([*last, day]) and not any(self.in_force(text, day) for text in revokers)

    def figure(self, section, facts):
        """The section's last figure is its own, unless an amendment gives this case another."""
        figures = []
        for text in self.citing(section):
            if "(Amendment)" in text and self.in_force(text, facts["date"]):
                scope, _, rest = text.partition("he figure in ")
                limits = [
                    each
                    for each in self.citing(text)
                    if "limited" in each and self.in_force(each, facts["date"])
                ]
                if all(self.covers(each.partition("Effective")[0], facts) for each in (scope, *limits)):
                    figures.append((day_of(re.search(DATE, rest)[0]), rest))
        figure = amount_of(re.findall(FIGURE, section)[-1])
        for _, says in sorted(figures):
            stated = amount_of(re.search(FIGURE, says)[0])
            figure = figure + stated if "raised" in says else figure - stated if "lowered" in says else stated
        return figure

    def covers(self, words, facts):
        if term := re.search(r'that is "(\w+)"', words):
            definition = next(iter(self.search(f'(Definitions) "{term[1]}"')), None)
            if definition is None:
                return False
            held = (facts["date"] - facts["since"]).days if "with us" in definition else facts["agreed"]
            return held >= self.figure(definition, facts)
        if sized := re.search(f"(with|adjustment, is) (less than |under )?({FIGURE})", words):
            return (facts["agreed" if sized[1] == "with" else "surplus"] < amount_of(sized[3])) == bool(
                sized[2]
            )
        if named := re.search(r'kind "(.+?)"|in the (\w+) region', words):
            return plain(named[1] or named[2]) in facts["words"]
        band = re.search("in band (.)", words)
        return not band or band[1] == facts["band"]

    def due(self, facts):
        amount = facts["surplus"]
        for section in self.sections:
            scope, does = re.fullmatch(r"(.+), (.+)", section).groups()
            exceptions = [text for text in self.citing(section) if "set aside" in text]
            if self.covers(scope, facts) and not any(self.covers(text, facts) for text in exceptions):
                amount = self.adjusted(does, amount, self.figure(section, facts), facts)
            if amount <= 0:
                return 0
        return amount

    def adjusted(self, does, amount, figure, facts):
        results = {
            "only": amount * figure // 100,
            "taken off": amount - figure,
            "is added": amount + figure,
            "at most": min(amount, facts["agreed"] * figure // 100),
            "now under": 0 if amount < figure else amount,
            "before today": 0 if (self._today - facts["date"]).days > figure else amount,
        }
        return next(result for words, result in results.items() if words in does)
