"""A LangGraph agent, as LangChain builds one. It reads OPENAI_API_KEY and OPENAI_BASE_URL."""

from langchain.agents import create_agent
from shop import INSTRUCTIONS, TOOLS

agent = create_agent("openai:gpt-5-mini", tools=TOOLS, system_prompt=INSTRUCTIONS)
