"""The tool loop, for both clients."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import grpc

from ._errors import Error, NeedsAsyncClient, is_past_limit
from ._pseudonyms import hide
from ._types import Chat, Message, Reply, ToolCall

if TYPE_CHECKING:
    from ._async import AsyncClient

Tools = Mapping[str, Callable[..., Any]]

_NO_SUCH_TOOL = "The call was not run: there is no such tool."
_log = logging.getLogger("moderatord")


async def run_tools(client: AsyncClient, reply: Reply, tools: Tools, chat: Chat) -> list[Message]:
    admitted = [await _admit(client, call, tools, chat) for call in reply.tool_calls if not reply.replaced]
    pseudonyms = dict(chat.get("pseudonyms") or {})
    hidden = tuple(replace(call, arguments=hide(call.arguments, pseudonyms)) for call, _ in admitted)
    messages = [replace(reply, tool_calls=hidden).message]
    chat = {**chat, "history": [*(chat.get("history") or ()), *messages]}
    native = [_meaning(call) for call, refusal in admitted if refusal is None and call.decision is None]
    for call, refusal in admitted:
        # Some servers parse the markup and leave it in the text as well.
        if refusal is None and call.decision is not None and _meaning(call) in native:
            answer = "The call was not run: it repeats one above."
        else:
            answer = await _run(client, call, tools, chat) if refusal is None else refusal
        messages.append({"role": "tool", "tool_call_id": call.id, "content": answer})
    return messages


async def _admit(client: AsyncClient, call: ToolCall, tools: Tools, chat: Chat) -> tuple[ToolCall, str | None]:
    """Returns the call with its checked arguments and, unless it may run, what to tell the model."""
    # Providers refuse a history with broken arguments.
    refused = call if _is_object(call.arguments) else replace(call, arguments="{}")
    decision = call.decision
    if decision is None:
        try:
            # A call to an unknown tool is checked too, so that the attempt is recorded.
            decision = await client.check_tool_call(call.name, call.arguments, **chat)
        except Error as error:
            if is_past_limit(error):
                return refused, "The call was not run: its arguments are too large to check."
            if call.name not in tools and error.code == grpc.StatusCode.INVALID_ARGUMENT:
                return refused, _NO_SUCH_TOOL
            raise
    if decision.blocked:
        return refused, decision.text
    if call.name not in tools:
        return refused, _NO_SUCH_TOOL
    arguments = decision.text.strip() or "{}"
    if not _is_object(arguments):
        return refused, "The call was not run: its arguments are not a JSON object."
    return replace(call, arguments=arguments), None


async def _run(client: AsyncClient, call: ToolCall, tools: Tools, chat: Chat) -> str:
    try:
        result = await client._transport.resolve(tools[call.name](**json.loads(call.arguments)))
        if isinstance(result, bytes):
            result = result.decode(errors="replace")
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
    except NeedsAsyncClient:
        raise
    except Exception as failure:
        # The message may hold a secret, so it goes only where it is checked.
        _log.warning("tool %s raised %s", call.name, type(failure).__name__)
        text = f"The tool failed: {type(failure).__name__}: {failure}"
    try:
        return (await client.check_tool_result(call.name, text, **chat)).text
    except Error as error:
        if is_past_limit(error):
            return "The tool ran, but its result is too large to check. Ask for less."
        raise


def _meaning(call: ToolCall) -> tuple[str, object]:
    return call.name, json.loads(call.arguments)


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
