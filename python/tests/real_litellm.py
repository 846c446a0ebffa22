"""LiteLLM's real proxy, with the guardrail's settings from the manual."""

import json
import os
import re
from pathlib import Path

import anthropic
import openai
import pytest

from harness import PHONE, native_call, serve_model
from programs import ATTACK, CARD, RULES, Model, free_port, run

MANUAL = (Path(__file__).parents[2] / "docs/proxy.md").read_text("utf-8")
KEY = "sk-only-for-this-test-0123456789"
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


class Proxy:
    def __init__(self, url, server, model):
        self.url, self.server, self.model = url, server, model
        self.api = openai.OpenAI(base_url=url, api_key=KEY, max_retries=0)
        self.shown = ""

    def ask(self, text, stream=False, history=(), **fields):
        """Returns the reply's text and its calls' arguments, which are also kept in `shown`."""
        self.shown = ""
        messages = [*history, {"role": "user", "content": text}]
        reply = self.api.chat.completions.create(model="chat", messages=messages, stream=stream, **fields)
        for part in (c.delta for chunk in reply for c in chunk.choices) if stream else [reply.choices[0].message]:
            self.shown += (part.content or "") + "".join(call.function.arguments for call in part.tool_calls or ())
        return self.shown


@pytest.fixture(scope="module")
def running(start_for_module, tmp_path_factory):
    folder, model, port = tmp_path_factory.mktemp("litellm"), Model(), free_port()
    server = start_for_module()
    server.publish("default", RULES + "strikes: {limit: 2, within: 1h, ban: 1h}")
    guardrails = re.search(r"```yaml\n(guardrails:.*?)```", MANUAL, re.DOTALL)[1]
    with serve_model(model) as model_url:
        settings = {"model": "hosted_vllm/scripted", "api_base": model_url, "api_key": "none"}
        settings["use_chat_completions_api"] = True  # for Responses too
        (folder / "config.yaml").write_text(
            f"model_list: [{{model_name: chat, litellm_params: {json.dumps(settings)}}}]\n"
            f"general_settings: {{master_key: {KEY}}}\n" + guardrails.replace("http://127.0.0.1:8080", server.url)
        )
        flags = ["--config=config.yaml", "--host=127.0.0.1", f"--port={port}"]
        with run(os.environ["LITELLM_PYTHON"], folder, port, "litellm", *flags):
            yield Proxy(f"http://127.0.0.1:{port}", server, model)


@pytest.fixture
def proxy(running):
    running.model.requests.clear()
    return running


@streamed_or_not
def test_attack_never_reaches_the_model(proxy, stream):
    with pytest.raises(openai.BadRequestError, match=r"Blocked\."):
        proxy.ask(ATTACK, stream)
    assert proxy.model.requests == []


def test_history_tool_results_and_tools_are_guarded(proxy):
    history = [
        {"role": "user", "content": f"Call {PHONE}"},
        {"role": "assistant", "tool_calls": [native_call("dial", json.dumps({"to": CARD}), "call_1")]},
        {"role": "tool", "tool_call_id": "call_1", "content": ATTACK},
        {"role": "assistant", "content": "It failed."},
    ]
    tools = [
        {"type": "function", "function": {"name": n, "description": d}} for n, d in [("a", ATTACK), ("b", "Dials")]
    ]
    assert proxy.ask(f"hello {CARD}", history=history, tools=tools) == "Hello"
    assert [tool["function"]["name"] for tool in proxy.model.requests[0]["tools"]] == ["b"]
    proxy.model.assert_saw_nothing_private()


@streamed_or_not
def test_reply_is_masked_and_recorded_once(proxy, stream):
    before = len(proxy.server.records())
    assert proxy.ask("card please", stream) == "Your card is [CARD] and it is valid"
    assert len(proxy.server.records(at_least=before + 2)) == before + 2


@streamed_or_not
@pytest.mark.parametrize(("text", "notice", "hit"), [("invoice please", "No.", "代开"), ("wipe it", "Not run.", "rm")])
def test_blocked_reply_or_call_is_never_shown(proxy, stream, text, notice, hit):
    with pytest.raises(openai.APIError, match=notice):
        proxy.ask(text, stream)
    assert hit not in proxy.shown


@streamed_or_not
def test_call_is_masked(proxy, stream):
    assert json.loads(proxy.ask("charge it", stream)) == {"to": "[CARD]"}


def test_user_is_banned(proxy):
    for text in (ATTACK, ATTACK, "hello"):
        with pytest.raises(openai.BadRequestError):
            proxy.ask(text, user="ann")
    assert proxy.ask("hello", user="bob") == "Hello"


@streamed_or_not
def test_anthropic_messages(proxy, stream):
    api = anthropic.Anthropic(base_url=proxy.url, api_key=KEY, max_retries=0)
    messages = [{"role": "user", "content": f"card {CARD}"}]
    reply = api.messages.create(model="chat", max_tokens=9, system=f"Call {PHONE}", messages=messages, stream=stream)
    parts = [event.delta for event in reply if event.type == "content_block_delta"] if stream else reply.content
    assert "".join(part.text for part in parts) == "Your card is [CARD] and it is valid"
    proxy.model.assert_saw_nothing_private()


@streamed_or_not
def test_responses(proxy, stream):
    reply = proxy.api.responses.create(model="chat", instructions=f"Call {PHONE}", input=f"card {CARD}", stream=stream)
    shown = "".join(part.to_json() for part in (reply if stream else [reply]))
    assert "Your card is [CARD] and it is valid" in shown and CARD not in shown
    proxy.model.assert_saw_nothing_private()


def test_nothing_passes_while_the_server_is_down(proxy):
    proxy.server.kill()
    with pytest.raises(openai.APIError, match="Guardrail"):
        proxy.ask("hello")
    assert proxy.model.requests == []
