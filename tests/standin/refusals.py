"""Scripts that refuse what real servers refuse, in their words."""

from tests.standin.exchange import error


def gpt_5_4(request):
    if request.api == "chat":
        said = "Function tools with reasoning_effort are not supported for gpt-5.4 in /v1/chat/completions."
        return error(400, f"{said} Please use /v1/responses instead.")
    return None


def most_tools(request):
    if request.api == "chat" and len(request.tools) > 128:
        return error(400, "Invalid 'tools': array too long. Expected an array with maximum length 128.")
    return None


def deepseek(request):
    if any(
        said["role"] == "assistant" and not said.get("reasoning_content") for said in request.body["messages"]
    ):
        return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return None
