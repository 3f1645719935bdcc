"""How much of a tool file is read. Past a limit, the file or the tool is refused at once."""

from typing import Final

MB: Final = 2**20

#: A file together with every file that it refers to.
MAX_BYTES: Final = 64 * MB
#: Objects and lists within each other.
MAX_NESTING: Final = 160
#: The text that the aliases of one YAML file stand for.
MAX_ALIASED: Final = 16 * MB
#: The most tools that a file may hold.
MAX_TOOLS: Final = 20_000
#: The schemas within one tool's arguments, or within its answer.
MAX_PARTS: Final = 50_000
#: The arguments' schema of one tool, as JSON. It goes into prompts, and this is about 250,000 tokens.
MAX_SHOWN: Final = MB
