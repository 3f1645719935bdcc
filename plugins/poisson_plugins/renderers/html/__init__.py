"""The card as one page that loads nothing: the answer, a plot of each dial, and the transcripts.

The page's policy lets only its own style and script run, and the script shows transcripts as text.
"""

import re
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from poisson_plugins.renderers.html.plot import plot
from poisson_plugins.renderers.html.viewer import MOST_FLIPS, Viewer
from poisson_tasks import hookimpl
from poisson_tasks.cards import Card, CardRenderer, Ranking, Screen, tables
from poisson_tasks.text import printable

HERE = Path(__file__).parent
_SCRIPTS = ("transcript.js", "page.js")


class Html(CardRenderer):
    name = "html"
    suffixes = (".html", ".htm")
    needs_file = True

    def render(self, card: Card, screen: Screen) -> str:
        viewer = Viewer(card)

        def link(**view: str) -> str | None:
            """The address of the transcripts with these filters, if the page has any transcripts."""
            return f"#{urlencode(view, safe=':/,')}" if viewer else None

        return _page("page.html", card=card, viewer=viewer, link=link, plot=plot, most_flips=MOST_FLIPS)

    def render_ranking(self, ranking: Ranking, screen: Screen) -> str:
        return _page("ranking.html", ranking=ranking)


def _page(template: str, **names: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    environment.globals.update(tables=tables, terms_in=_terms_in)
    style = (HERE / "page.css").read_text("utf-8")
    script = "".join((HERE / name).read_text("utf-8") for name in _SCRIPTS)
    policy = f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
    return environment.get_template(template).render(style=style, script=script, policy=policy, **names)


def _terms_in(texts: Iterable[str]) -> dict[str, str]:
    """The card's terms that any of `texts` opens with, each with what it means."""
    said = "\n".join(texts)
    return {term: says for term, says in tables.TERMS.items() if re.search(f"(?m)^{re.escape(term)}", said)}


def _shown(value: Any) -> Any:
    # Markup, which is a subclass, has been made safe already.
    return printable(value) if type(value) is str else value


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


@hookimpl
def poisson_card_renderers() -> list[CardRenderer]:
    return [Html()]
