"""A card renderer: the plugin behind one value of `card --format`."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from poisson_tasks.cards.card import Card
from poisson_tasks.cards.ranking import Ranking
from poisson_tasks.errors import Refusal


class Screen(NamedTuple):
    """Where the text will be shown. A file or a pipe is 80 columns wide and has no colour."""

    width: int = 80
    colour: bool = False


class CardRenderer(ABC):
    """Subclass this and set the attributes.

    A card holds text from models and tool files. `render` must keep that text, escaping whatever its
    format would act on; `poisson_tasks.text.printable` does so for terminals.
    """

    #: What `--format` calls it.
    name: str
    #: The file endings for which `--out` chooses it, the usual one first.
    suffixes: tuple[str, ...] = ()
    #: Whether it is the format used when none is chosen.
    default: bool = False
    #: Whether it is no use on a terminal, so that it goes to a file there.
    needs_file: bool = False

    @abstractmethod
    def render(self, card: Card, screen: Screen) -> str:
        """The whole document, with the card's comparison and gates if it has them."""

    def render_ranking(self, ranking: Ranking, screen: Screen) -> str:
        """The document of `card A B C`. A format that has none need not define this."""
        raise Refusal(f"the format {self.name} cannot rank several runs; choose another with --format")
