import asyncio
import json

import pytest

import moderatord
from harness import PHONE, dsml_call, native_call
from moderatord._pseudonyms import hide

BASE = "rules: [{builtin: dsml}, {id: fraud, keywords: [代开发票]}]\nreview: {max_retries: 1}"
RULES = r"""extends: plain
rules:
- {id: phones, builtin: pii, types: [phone], action: pseudonymize, scope: [input, tool_result]}
- {id: rooms, regex: ['room \w+"\w+'], action: pseudonymize, scope: [input]}
"""


@pytest.fixture
def chat(server):
    server.publish("plain", BASE)
    server.publish("private", RULES)
    return moderatord.Chat(rule_set="private", pseudonyms={})


def test_tools_and_users_get_values_and_the_model_placeholders(client, chat):
    decision = client.check_input(f'Call {PHONE} from room a"b', **chat)
    assert (decision.text, decision.bases[0][0]) == ("Call [PHONE_1] from [VALUE_1]", "plain")
    assert PHONE not in repr(decision)
    assert client.check_input("No, 13987654321", **chat).text == "No, [PHONE_2]"
    chat["history"] = [{"role": "user", "content": decision.text}]

    seen, ran = [], []
    text = "Calling [PHONE_1]." + dsml_call("dial", "to", "[PHONE_2]")
    drafts = ["代开发票 [PHONE_1]", {"content": text, "tool_calls": [native_call("dial", '{"to": "[VALUE_1]"}')]}]
    reply = client.review(lambda messages: seen.append(messages) or drafts.pop(0), **chat)
    assert (reply.text, reply.message["content"]) == (f"Calling {PHONE}.", "Calling [PHONE_1].")

    messages = client.run_tools(reply, {"dial": lambda to: ran.append(to) or f"{to} or 13700001234"}, **chat)
    assert ran == ['room a"b', "13987654321"]
    assert [m["content"] for m in messages[1:]] == ["[VALUE_1] or [PHONE_1001]", "[PHONE_2] or [PHONE_1001]"]
    assert json.loads(client.check_tool_call("dial", '{"to": "[PHONE_1001]"}', **chat).text) == {"to": "13700001234"}

    stream = client.stream(["Now [PHO", "NE_2], not [PHONE_1001]."], **chat)
    assert "".join(stream) == stream.reply.text == "Now 13987654321, not [PHONE_1001]."
    assert stream.reply.message["content"] == "Now [PHONE_2], not [PHONE_1001]."
    history = json.dumps([seen, reply.message, messages])
    assert not [value for value in (PHONE, "13987654321", "room a") if value in history]


def test_checks_at_once_never_share_a_placeholder(server, chat):
    phones = [f"1398765432{i}" for i in range(8)]

    async def check_all():
        async with moderatord.AsyncClient(server.address) as client:
            return await asyncio.gather(*(client.check_input(phone, **chat) for phone in phones))

    assert [chat["pseudonyms"][decision.text] for decision in asyncio.run(check_all())] == phones


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("101, 10 and [ROOM_1001]", "[ROOM_2], [ROOM_1] and [ROOM_1001]"),
        ('{"a": 100, "b": 10, "c": "<10>"}', '{"a": 100, "b": "[ROOM_1]", "c": "<[ROOM_1]>"}'),
        (r'["\u5f20\u4e09", "\u674e", "\u1000"]', r'["[NAME_1]", "\u674e", "\u1000"]'),
        ("10", "[ROOM_1]"),
    ],
)
def test_hiding_keeps_json_and_placeholders_whole(text, hidden):
    pseudonyms = {"[ROOM_1001]": "10", "[ROOM_1]": "10", "[ROOM_2]": "101", "[NAME_1]": "张三"}
    assert hide(text, pseudonyms) == hidden


def test_short_value_counts_only_as_a_word(client, chat):
    chat["pseudonyms"] = {"[VALUE_1]": "Ann", "[VALUE_10]": "10", "[VALUE_2]": "61", "[VALUE_3]": "ann@example.com"}
    chance = "Annual fee 2100, or 10.50 from 2026-10-05T10:30, commit a10f"
    for text, hidden in {
        chance: chance,
        f'["{chance}", 10]': f'["{chance}", "[VALUE_10]"]',
        "Ann:10号, /rooms/10/user_Ann.": "[VALUE_1]:[VALUE_10]号, /rooms/[VALUE_10]/user_[VALUE_1].",
        "mailto%3Aann@example.com, at 61": "mailto%3A[VALUE_3], at [VALUE_2]",
    }.items():
        assert client.check_tool_result("search", text, **chat).text == hidden
    written = "Annual fee 2100 for room [VALUE_10]B"
    assert client.check_output(written, **chat).message["content"] == written
