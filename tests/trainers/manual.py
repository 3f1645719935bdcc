"""The manual's recipes, so that what is tested is what is printed."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def recipe(page, containing):
    """The one block of code on a page that holds some text."""
    blocks = re.findall(
        r"^```[^\n]*\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE
    )
    (block,) = (block for block in blocks if containing in block)
    return block
