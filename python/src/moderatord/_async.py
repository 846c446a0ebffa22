"""The asyncio client. It has the checks and the Review loop of the blocking one too."""

from __future__ import annotations

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ._errors import unexpected
from ._openai import Draft, read_draft, retry_messages
from ._proto import moderation_pb2 as pb
from ._pseudonyms import hide
from ._settings import DEFAULT_ADDRESS, Options, Settings
from ._stream import AsyncStream
from ._tools import Tools, run_tools
from ._transport import AsyncTransport, Transport
from ._types import Chat, Decision, Message, Reply
from ._unicode import repair
from ._wire import read_decision, read_reply, request_fields

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Generate = Callable[[list[Message]], Awaitable[str | Message] | str]


class AsyncClient:
    """`Client` for asyncio. The functions that it is given may be async or plain.

    It connects on first use, and belongs to that event loop until it is closed.
    """

    _transport_type: type[Transport] = AsyncTransport

    def __init__(self, address: str | Sequence[str] = DEFAULT_ADDRESS, **options: Unpack[Options]) -> None:
        self._transport = self._transport_type(Settings(address, options))

    def _fields(self, chat: Chat) -> dict[str, Any]:
        return request_fields(chat, self._transport.settings.rule_set)

    async def check_input(self, text: str, **chat: Unpack[Chat]) -> Decision:
        """Checks a user's message before the model sees it."""
        while True:
            request = pb.CheckInputRequest(text=repair(text), **self._fields(chat))
            response = await self._transport.call("CheckInput", request, pb.CheckInputResponse)
            decision = read_decision(response.decision)
            if _learn(chat, decision):
                return decision

    async def check_output(self, reply: str | Message, **chat: Unpack[Chat]) -> Reply:
        """Checks the model's reply before the user sees it: a text, a message or a completion."""
        draft = read_draft(reply)
        request = pb.CheckOutputRequest(text=draft.text, **self._fields(chat))
        if unspoken := draft.unspoken():
            return unspoken
        return read_reply(draft, await self._transport.call("CheckOutput", request, pb.CheckOutputResponse))

    async def check_tool_call(self, name: str, arguments: str, **chat: Unpack[Chat]) -> Decision:
        """Checks a call before it is run. Unless the decision is blocked, its text is the JSON arguments to use."""
        request = pb.CheckToolCallRequest(name=repair(name), arguments=repair(arguments), **self._fields(chat))
        return read_decision((await self._transport.call("CheckToolCall", request, pb.CheckToolCallResponse)).decision)

    async def check_tool_result(self, name: str, text: str, **chat: Unpack[Chat]) -> Decision:
        """Checks what a tool returned before the model sees it."""
        while True:
            request = pb.CheckToolResultRequest(name=repair(name), text=repair(text), **self._fields(chat))
            response = await self._transport.call("CheckToolResult", request, pb.CheckToolResultResponse)
            decision = read_decision(response.decision)
            if _learn(chat, decision):
                break
        # A tool may repeat a value that it was given, where no rule would find it.
        hidden = hide(decision.text, decision.pseudonyms)
        if hidden == decision.text or decision.blocked:
            return decision
        return replace(decision, verdict="rewrite", text=hidden)

    def stream(self, chunks: AsyncIterable[object] | Iterable[object], **chat: Unpack[Chat]) -> AsyncStream:
        """Checks a reply while the model writes it. See `Client.stream`."""
        return AsyncStream(self._transport, chunks, self._fields(chat))

    async def review(self, generate: Generate, fallback: Generate | None = None, **chat: Unpack[Chat]) -> Reply:
        """Has `generate(messages)` answer `history` until a reply passes. See `Client.review`."""
        fields, history = self._fields(chat), list(chat.get("history") or ())
        write, messages, attempt = generate, list(history), 0
        while True:
            draft = read_draft(await self._transport.resolve(write(messages)))
            if reply := draft.unspoken():
                return reply
            request = pb.ReviewRequest(text=draft.text, attempt=attempt, **fields)
            response = await self._transport.call("Review", request, pb.ReviewResponse)
            if response.outcome in (pb.OUTCOME_PASS, pb.OUTCOME_FAIL):
                # If the server's own model wrote what passed, the draft's calls went with the draft.
                return read_reply(Draft() if len(response.attempts) > 1 else draft, response)
            if response.outcome != pb.OUTCOME_RETRY:
                raise unexpected("an unknown outcome")
            write = fallback if fallback and response.retry.use_fallback else generate
            messages, attempt = retry_messages(response.retry.messages, history), response.retry.attempt

    async def run_tools(self, reply: Reply, tools: Tools, **chat: Unpack[Chat]) -> list[Message]:
        """Runs a reply's allowed calls, and returns the messages to add to the history. See `Client.run_tools`."""
        return await run_tools(self, reply, tools, chat)

    async def close(self) -> None:
        """Cancels the calls in progress."""
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _learn(chat: Chat, decision: Decision) -> bool:
    """Adds a decision's pseudonyms to the conversation's.

    False means that another check has meanwhile given one of them to another value, so this one must run again.
    """
    known = chat.get("pseudonyms")
    if known is None or decision.blocked:
        return True
    return all(known.setdefault(placeholder, value) == value for placeholder, value in decision.pseudonyms.items())
