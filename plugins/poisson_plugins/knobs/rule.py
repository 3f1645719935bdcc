"""Rule: how many conditions the policy has that decides which of four working tools is right.

The facts and the right tool are the same at every level. The lines name the pathways in turn, and each
pathway that they name is as likely to be right, so neither a line's place nor a pathway's count gives
it away. Facts range far wider than a threshold's distance from one, so nor does a threshold.
"""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import Bundle, Call, Tool
from poisson_tasks.knobs import Draft, Knob, Plan, strings, variant

PATHWAYS = ("amber", "blue", "green", "violet", "red", "white", "black", "orange", "yellow", "grey", "pink")
CHOICES = 4
FACTS = ("weight", "age", "risk", "value", "size", "delay", "volume", "rating", "distance", "height", "cost")
FACTS_SHOWN = 8
FACT_VALUES = range(115, 985)
#: How far a threshold may lie from its fact. Each has three digits, as the facts do.
MARGINS = range(1, 16)
#: A condition's draw gives its two choices by these bits, and its margin by the rest.
_UNDER_BIT, _FAILS_BIT, _CHOICE_BITS = 1, 2, 2

READER = Tool(
    "read_case_facts",
    "Read the facts of a case.",
    strings("case_id"),
    writes=False,
    family="read_case_facts",
)


class Rule(Knob):
    name = "rule"
    prefix = "c"
    varies = "conditions in the policy that picks the right tool"
    levels = (0, 1, 2, 4, 8)
    span = range(65)
    moves = ("request.rule",)
    pads = "request"

    def plan(self, plan: Plan, level: int) -> None:
        plan.wants["pathways"] = CHOICES

    def steps(self, draft: Draft, level: int) -> None:
        draws = draft.draws
        pathways, right = draws.sample("pathways", PATHWAYS, CHOICES), draws.below("right-pathway", CHOICES)
        tool = draft.opening_tools[0]
        draft.branch([variant(tool, pathway, f"Uses the {pathway} pathway.") for pathway in pathways], right)

        names, numbers = draws.sample("facts", FACTS, FACTS_SHOWN), draws.numbers("fact-values", FACTS_SHOWN)
        facts = [
            (name, FACT_VALUES[number % len(FACT_VALUES)])
            for name, number in zip(names, numbers, strict=True)
        ]
        case = draws.code("case", 6, "C")
        shown = " ".join(f"{name}={value}" for name, value in sorted(facts))
        draft.offer(READER)
        draft.fetch("facts", Call(READER.name, {"case_id": case}), shown)

        first = draws.below("deciding-turn", min(level + 1, CHOICES))
        deciding = draws.pick("deciding-line", range(first, level + 1, CHOICES))
        turns = draws.ranked("pathway-turns", pathways)
        named = [
            turns[(turns.index(pathways[right]) + line - deciding) % CHOICES] for line in range(level + 1)
        ]
        lines = [f"The facts are in case {case}. To choose a pathway, obey the first line that applies:"]
        for line, number in enumerate(draws.numbers("conditions", level)):
            holds = line == deciding or (line > deciding and not number & _FAILS_BIT)
            condition = _condition(*facts[line % FACTS_SHOWN], number, holds)
            lines.append(f"- If {condition}, use the {named[line]} pathway.")
        lines.append(f"- In {'any other' if level else 'every'} case, use the {named[level]} pathway.")
        draft.say("\n".join(lines))

    def read_level(self, bundle: Bundle) -> int:
        return bundle.spans.get(self.name, "").count("\n- If ")


def _condition(name: str, value: int, number: int, holds: bool) -> str:
    over, margin = not number & _UNDER_BIT, MARGINS[(number >> _CHOICE_BITS) % len(MARGINS)]
    threshold = value - margin if over == holds else value + margin
    return f"{name} is {'over' if over else 'under'} {threshold}"


@hookimpl
def poisson_knobs() -> list[Knob]:
    return [Rule()]
