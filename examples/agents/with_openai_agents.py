"""An agent of the OpenAI Agents SDK. It reads OPENAI_API_KEY and OPENAI_BASE_URL."""

from agents import Agent, function_tool
from shop import INSTRUCTIONS, TOOLS

agent = Agent(
    name="Help desk",
    model="gpt-5-mini",
    instructions=INSTRUCTIONS,
    tools=[function_tool(each) for each in TOOLS],
)
