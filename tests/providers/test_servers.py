"""What real servers refuse or leave unsaid, played by the stand-in."""

import json
from pathlib import Path

import pytest

from poisson_tasks import Refusal
from poisson_tasks.registry import installed
from poisson_tasks.runs import Settings, Target, make_plan
from tests.providers.support import model, run_on, tool
from tests.runs.support import calling, chat, first, one_episode
from tests.standin import Raw, Reply, StandIn, error
from tests.standin.dialects import write_anthropic, write_gemini, write_responses
from tests.standin.refusals import deepseek, gpt_5_4, most_tools

SEEDED = ["depth:d2,history:t300"]


def assistants(request):
    return [message for message in request.body["messages"] if message["role"] == "assistant"]


def thinking(**fields):
    """A script whose calls come with these fields."""
    return lambda request: (
        chat({"role": "assistant", "tool_calls": [calling(request)]} | fields, "tool_calls")
        if request.reply.calls
        else None
    )


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("openrouter/a/b", {"reasoning": "Hm.", "reasoning_details": [{"type": "reasoning.encrypted"}]}),
        ("cerebras/gpt-oss-120b", {"reasoning": "Hm."}),
        ("cerebras/qwen-3-32b", {"content": "<think>Hm.</think>On it."}),
        ("groq/m", {"reasoning": "Hm."}),
        ("deepseek/deepseek-chat", {"reasoning_content": "Hm."}),
    ],
)
def test_a_reply_goes_back_in_its_servers_own_fields(name, fields):
    episode, _, server = one_episode(thinking(**fields), model=model("litellm", name))
    for message in assistants(server.requests[-1]):
        assert {key: message[key] for key in message.keys() - {"role", "tool_calls"}} == fields
    assert (episode.label, server.calls) == ("passed", 3)


@pytest.mark.parametrize(
    ("chosen", "refused"),
    [(model("litellm", "deepseek/deepseek-chat"), 0), (model("openai-compatible", "m"), 1)],
)
def test_deepseek_gets_a_thought_on_every_earlier_turn(chosen, refused):
    def script(request):
        return deepseek(request) or thinking(reasoning_content="Hm.")(request)

    episode, _, server = one_episode(script, model=chosen, arms=SEEDED, retries=0)
    thoughts = [message["reasoning_content"] for message in assistants(server.requests[-1])]
    assert (episode.label, server.calls) == ("passed", 3 + refused)
    assert set(thoughts[:-2]) == {" "} and thoughts[-2:] == ["Hm.", "Hm."]


def test_a_server_that_refuses_thoughts_is_sent_no_more():
    def script(request):
        if any("reasoning_content" in message for message in assistants(request)):
            return error(400, "property 'messages.2.assistant.reasoning_content' is unsupported")
        return thinking(reasoning_content="Hm.")(request)

    episode, _, server = one_episode(script, retries=0)
    assert (episode.label, server.calls) == ("passed", 4)


def test_a_refusal_that_no_change_mends_is_not_repeated_for_ever():
    said = "The reasoning_content in the thinking mode must be passed back to the API."
    episode, _, server = one_episode(lambda request: error(400, said))
    assert (episode.label, server.calls) == ("api_error", 2)


@pytest.mark.parametrize("effort", [{}, {"reasoning_effort": "low"}])
@pytest.mark.parametrize(
    "chosen", [model("openai", "prod"), model("openai-compatible", "prod"), model("litellm", "azure/prod")]
)
def test_a_deployment_that_refuses_tools_on_chat_completions_goes_by_responses(chosen, effort):
    episode, _, server = one_episode(gpt_5_4, model=chosen, decoding=effort, retries=0)
    assert episode.label == "passed"
    assert [request.api for request in server.requests] == ["chat", *["responses"] * 3]
    assert server.requests[-1].body.get("reasoning", {}).get("effort") == effort.get("reasoning_effort")


@pytest.mark.parametrize(
    ("provider", "name", "host", "limit"),
    [
        ("openai", "gpt-6-luna", "team.openai.azure.com", "max_output_tokens"),
        ("openai-compatible", "gpt-6-luna", "team.services.ai.azure.com", "max_output_tokens"),
        ("openai-compatible", "gpt-5-nano", "team.openai.azure.com", "max_completion_tokens"),
        ("openai-compatible", "llama", "team.services.ai.azure.com", "max_tokens"),
        ("openai-compatible", "gpt-6-luna", "api.openai.com.example.com", "max_tokens"),
    ],
)
def test_an_address_at_azure_is_planned_for_as_openais(provider, name, host, limit):
    chosen, target = installed().providers[provider], Target(name, f"https://{host}/v1", {"max_tokens": 99})
    assert chosen.needs(target).responses == (limit == "max_output_tokens")
    assert chosen.needs(target).responses or chosen.decoding(target) == {limit: 99}


@pytest.mark.parametrize("chosen", [model("openai", "gpt-4o-mini"), model("litellm", "azure/gpt-4o")])
@pytest.mark.parametrize(("largest", "api"), [(128, "chat"), (129, "responses")])
def test_more_tools_than_chat_completions_takes_send_every_arm_by_responses(chosen, largest, api):
    tools = [tool(f"make_thing{number}", {}) for number in range(140)]
    plan, labels, server = run_on(tools, chosen, most_tools, ["block:k16", f"block:k{largest}"])
    assert labels == {"passed"} and {request.api for request in server.requests} == {api}
    assert any("129 tools" in note for note in plan.notes) == (api == "responses")


def test_a_limit_that_geminis_thinking_could_fill_is_refused():
    decoding = {"reasoning_effort": "high", "max_tokens": 4096}
    with pytest.raises(Refusal, match="max_tokens must be above the 4096 it may think"):
        make_plan(Settings().changed(model=model("gemini", "gemini-2.5-flash"), decoding=decoding))


def test_with_no_limit_set_gemini_has_room_beyond_its_thinking():
    chosen, decoding = model("gemini", "gemini-2.5-flash"), {"reasoning_effort": "high"}
    config = one_episode(None, model=chosen, decoding=decoding)[2].requests[0].body["generationConfig"]
    assert config["max_output_tokens"] > config["thinkingConfig"]["thinkingBudget"] == 4096


def ended(ending):
    """A script that has the first reply stop short, with `ending` where its API gives the reason."""

    def script(request):
        reply = Reply("First I will" if ending else "", usage=(900, 3))
        if request.api == "anthropic":
            body = write_anthropic(request, reply) | {"stop_reason": ending}
            body["content"] = body["content"][1:]
        elif request.api == "gemini":
            body = write_gemini(request, reply)
            body["candidates"][0]["finishReason"] = ending
        elif request.api == "responses":
            body = write_responses(request, reply) | {"status": ending}
        else:
            body = chat({"role": "assistant", "content": reply.content}, ending).body
        return first(Raw(body))(request)

    return script


@pytest.mark.parametrize(
    ("chosen", "endings"),
    [
        (model("litellm", "openrouter/a/b"), ["error", None]),
        (model("litellm", "openai/m"), ["abort", None]),
        (model("litellm", "mistral/mistral-small-latest"), ["error", None]),
        (model("anthropic", "claude-haiku-4-5"), ["overloaded", "pause_turn", None]),
        (model("gemini", "gemini-2.5-flash"), ["MALFORMED_RESPONSE", "FINISH_REASON_UNSPECIFIED", None]),
        (model("openai", "gpt-5-pro"), ["cancelled", "in_progress", "failed"]),
    ],
)
def test_a_reply_that_the_server_gave_up_on_is_asked_for_again(chosen, endings):
    for ending in endings:
        episode, _, server = one_episode(ended(ending), model=chosen)
        assert (episode.label, server.calls) == ("passed", 4), ending


def test_an_ending_survives_a_reply_that_litellm_has_to_translate():
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "text", "text": "I"},
    ]
    broken = chat({"role": "assistant", "content": parts}, "error", id="c", created=1, model="m")
    assert (
        one_episode(first(broken), model=model("litellm", "mistral/magistral-small-latest"))[0].label
        == "passed"
    )


def test_doctor_finds_a_server_that_refuses_only_the_second_turn(cli):
    with StandIn(lambda request: error(400, "no such field") if request.answers else None) as server:
        Path("tasks.toml").write_text(f'[model]\nprovider = "vllm"\nname = "m"\nbase_url = "{server.url}"')
        result = cli("doctor", "--json")
    assert result.exit_code == 4
    assert json.loads(result.stdout)["checks"][-1]["says"].startswith(
        "the second turn failed: HTTP 400: no such"
    )
