"""An agent of pydantic-ai. It reads OPENAI_API_KEY and OPENAI_BASE_URL."""

from pydantic_ai import Agent
from shop import INSTRUCTIONS, TOOLS

agent = Agent("openai-chat:gpt-5-mini", instructions=INSTRUCTIONS, tools=TOOLS)
