"""Telling an error that means "the model's tool call could not be parsed" from a failure of the server.

Each server words it in its own way, and often passes on just what its JSON or XML library said. Such an
error is the model's failure: trying the call again until it parses would raise the model's rate.
"""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


#: As an error's code or as a finish reason: Groq's, Gemini's and Bedrock's.
_CODES = _any(
    "tool_use_failed|output_parse_failed",
    "malformed_(function_call|tool_use|model_output)|unexpected_tool_call",
)
#: Words that are only ever said of a model's output.
_OF_THE_OUTPUT = _any(
    "failed_generation",  # Groq
    "error parsing tool call",  # Ollama
    "failed to parse input at pos|does not match the expected [\\w-]+ format",  # llama.cpp
    "HarmonyError|tokens remaining in message header|while expecting start token",  # vLLM, on gpt-oss
    "model (produced|generated) (an? )?(invalid|malformed) (sequence|tool|function)",  # Bedrock
)
_OUTPUT = r"(tool|function)[ _-]?(call|use)|model('s)? output|generated (text|output|json)"
_UNREADABLE = r"pars(e|ed|ing)(?![a-z])|malformed|decod(e|ed|ing)(?![a-z])"
_NEAR = r"""[^.{\["]{0,50}"""
_UNREADABLE_OUTPUT = _any(f"({_UNREADABLE}){_NEAR}({_OUTPUT})", f"({_OUTPUT}){_NEAR}({_UNREADABLE})")
#: What shows that the thing which could not be read is ours, or a setting of the server's.
_OF_THE_REQUEST = _any(r"\b((?<!bad )request(?! failed)|body|messages|history|schema|grammar|template)\b")
#: From here on an error may quote the model, which may have written anything.
_QUOTATION = re.compile(r"""[{<"]|raw=""")
#: What Ollama's parsers say, with nothing around it. Under a 4xx, the like is said of a request.
_OF_A_PARSER = _any(
    r"XML syntax error|expected element type <|<(tool_call>|function=|parameter=)",
    r"^(failed to parse (XML|JSON)|unexpected end of JSON input|json: cannot unmarshal)",
    r"^invalid character '[^<]",  # A "<" is a proxy's page of HTML.
    r"(invalid|incomplete|empty) (\w+ )?(tool call|function (call|name))|mismatched arg_key",
    r"^tool '.*' not found|undeclared \w+ function|\bATEM\b",
)


def ends_unparsed(finish_reason: str) -> bool:
    """Whether a reply's finish reason says that its call could not be parsed."""
    return bool(_CODES.search(finish_reason) or _UNREADABLE_OUTPUT.search(finish_reason))


def says_unparsed(status: int, message: str, body: str) -> bool:
    """Whether an error says so. `message` is the sentence in `body`, which may also quote another server."""
    if _CODES.search(body) or _OF_THE_OUTPUT.search(body):
        return True
    if _OF_THE_REQUEST.search(_QUOTATION.split(message, maxsplit=1)[0]):
        return False
    if status in (200, 500) and _OF_A_PARSER.search(message):
        return True
    return status in (200, 400, 422, 424, 500, 502) and _UNREADABLE_OUTPUT.search(body) is not None
