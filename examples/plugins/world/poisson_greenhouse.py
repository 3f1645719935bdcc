"""A world from outside the project: a greenhouse whose driest bed needs water."""

from poisson_tasks import hookimpl
from poisson_tasks.bundle import ROUTE, Answer, Change, Entity, Idiom, Operation, Step, Store, Tool
from poisson_tasks.knobs import Plan, Route, World, strings

CROPS = ("basil", "chard", "fennel", "lettuce", "mint", "peppers", "radishes", "tomatoes")
BEDS = 6

LIST = Tool(
    "list_beds",
    "List the beds, with the moisture of each in percent.",
    strings(),
    writes=False,
    part=ROUTE,
    operation=Operation("list", "bed"),
)
WATER = Tool(
    "water_bed",
    "Water one bed, which brings its moisture to 100.",
    strings("id"),
    writes=True,
    part=ROUTE,
    operation=Operation("act", "bed", key="id", sets={"moisture": 100}),
)


class Greenhouse(World):
    name = "greenhouse"
    versions = ("1",)
    description = "a greenhouse whose driest bed needs water"

    def lay(self, plan: Plan) -> Route:
        ids = self.draws.codes("beds", BEDS, 4, "B")
        crops = self.draws.sample("crops", CROPS, BEDS)
        moistures = self.draws.sample("moistures", range(10, 90), BEDS)
        beds = [{"id": i, "crop": c, "moisture": m} for i, c, m in zip(ids, crops, moistures, strict=True)]
        driest, wanted = sorted(beds, key=lambda bed: bed["moisture"])[:2]
        # A live step is answered by the store, so it needs no answer of its own.
        steps = [
            Step("look", LIST.name, {}, (Answer(""),), "aid", live=True),
            Step("water", WATER.name, {"id": wanted["id"]}, (Answer(""),), live=True),
        ]
        goal = Change("update", "bed", wanted["id"], {"moisture": 100})
        return Route(
            system_prompt="You look after a greenhouse. Do what is asked, and nothing more.",
            spans={"goal": f"I have just harvested the {driest['crop']}. Of the rest, water the driest bed."},
            idiom=Idiom(),
            tools=[WATER, LIST],
            steps=steps,
            store=Store({"bed": Entity("id", tuple(beds))}, (goal,)),
            yes="Yes, please.",
        )


@hookimpl
def poisson_worlds() -> list[type[World]]:
    return [Greenhouse]
