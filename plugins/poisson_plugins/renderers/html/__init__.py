"""The card as one page that loads nothing: a plot of each dial, and a viewer of the transcripts.

The page's policy lets only its own style and script run, and the script shows transcripts as text.
"""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from poisson_plugins.renderers.html.plot import plot
from poisson_plugins.renderers.html.viewer import viewer_data
from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Screen, tables
from poisson_tasks.text import printable

HERE = Path(__file__).parent


class Html(CardRenderer):
    name = "html"
    suffixes = (".html", ".htm")
    needs_file = True

    def render(self, card: Card, screen: Screen) -> str:
        import jinja2

        environment = jinja2.Environment(
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=_shown,
        )
        page, style, script = (
            (HERE / name).read_text("utf-8") for name in ("page.html", "page.css", "page.js")
        )
        return environment.from_string(page).render(
            card=card,
            tables=tables,
            plot=plot,
            labels=tables.meanings(card),
            data=viewer_data(card),
            style=style,
            script=script,
            policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}",
        )


def _shown(value: Any) -> Any:
    # Markup, which is a subclass, has been made safe already.
    return printable(value) if type(value) is str else value


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [Html()]
