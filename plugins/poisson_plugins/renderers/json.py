"""The whole card as JSON, with each task's counts, so that the file can be a later run's baseline."""

from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Ranking, Screen


class Json(CardRenderer):
    name = "json"
    suffixes = (".json",)

    def render(self, card: Card, screen: Screen) -> str:
        return card.to_json()

    def render_ranking(self, ranking: Ranking, screen: Screen) -> str:
        return ranking.to_json()


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [Json()]
