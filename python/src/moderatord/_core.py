"""The checks and the Review loop, written once for both clients.

All logic is coroutines over a Transport. The asyncio transport awaits. The
blocking one never suspends, so its client runs a coroutine in a single step.
"""

import itertools
import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, Protocol, TypeVar, cast

from google.protobuf.message import Message as Proto

from ._errors import Error, NeedsAsyncClient, is_unread, unexpected
from ._openai import Draft, read_draft, retry_messages
from ._proto import moderation_pb2 as pb
from ._pseudonyms import hide
from ._settings import Settings
from ._types import Chat, Decision, Message, Reply
from ._unicode import repair
from ._wire import read_decision, read_reply, request_fields

T = TypeVar("T")
Response = TypeVar("Response", bound=Proto)
Generate = Callable[[list[Message]], Any]

SERVICE = "/moderator.v1.ModerationService/"


def finish(step: Awaitable[T]) -> T:
    """Runs a coroutine that never suspends."""
    try:
        step.__await__().send(None)
    except StopIteration as done:
        return cast(T, done.value)
    raise NeedsAsyncClient("something was awaited; use AsyncClient")


def _learn(chat: Chat, decision: Decision) -> bool:
    """Adds a decision's pseudonyms to the conversation's.

    False means that another check has meanwhile given one of them to another value, so this one must run again.
    """
    known = chat.get("pseudonyms")
    if known is None or decision.blocked:
        return True
    return all(known.setdefault(placeholder, value) == value for placeholder, value in decision.pseudonyms.items())


class Duplex(Protocol):
    """An open CheckOutputStream call."""

    async def exchange(self, request: bytes | None) -> bytes:
        """Sends a request, or with None closes our side, and returns the answer."""

    def cancel(self) -> None: ...


class Transport(Protocol):
    """All that differs between blocking and asyncio. Failed calls raise Error."""

    async def call(self, target: str, method: str, request: bytes, seconds: float) -> bytes: ...

    def open(self, target: str) -> Duplex: ...

    async def sleep(self, seconds: float) -> None: ...

    async def resolve(self, value: Any) -> Any:
        """Returns the outcome of a function of the caller's, given what it returned."""


class Core:
    def __init__(self, settings: Settings, transport: Transport) -> None:
        self.settings, self.transport = settings, transport
        self._turns = itertools.count()

    def fields(self, chat: Chat) -> dict[str, Any]:
        return request_fields(chat, self.settings.rule_set)

    async def on_a_replica(self, attempt: Callable[[str, float], Awaitable[T]], seconds: float) -> T:
        """Takes the targets in turn, for as long as no server can have recorded the attempt."""
        targets, start, pause = self.settings.targets, time.monotonic(), 0.01
        first = next(self._turns) % len(targets)
        while True:
            for target in targets[first:] + targets[:first]:
                try:
                    return await attempt(target, start + seconds - time.monotonic())
                except Error as error:
                    if not is_unread(error):
                        raise
                    refusal = error
            if time.monotonic() + pause - start >= min(seconds, self.settings.connect_timeout):
                raise refusal
            # Callers that were turned away together should not come back together.
            await self.transport.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 0.5)

    async def _call(self, method: str, request: Proto, response: type[Response]) -> Response:
        data = request.SerializeToString()
        seconds = self.settings.review_timeout if method == "Review" else self.settings.timeout
        answer = await self.on_a_replica(
            lambda target, left: self.transport.call(target, SERVICE + method, data, left), seconds
        )
        return response.FromString(answer)

    async def check_input(self, text: str, chat: Chat) -> Decision:
        while True:
            request = pb.CheckInputRequest(text=repair(text), **self.fields(chat))
            decision = read_decision((await self._call("CheckInput", request, pb.CheckInputResponse)).decision)
            if _learn(chat, decision):
                return decision

    async def check_output(self, reply: str | Message, chat: Chat) -> Reply:
        draft = read_draft(reply)
        request = pb.CheckOutputRequest(text=draft.text, **self.fields(chat))
        return draft.unspoken() or read_reply(draft, await self._call("CheckOutput", request, pb.CheckOutputResponse))

    async def check_tool_call(self, name: str, arguments: str, chat: Chat) -> Decision:
        request = pb.CheckToolCallRequest(name=repair(name), arguments=repair(arguments), **self.fields(chat))
        return read_decision((await self._call("CheckToolCall", request, pb.CheckToolCallResponse)).decision)

    async def check_tool_result(self, name: str, text: str, chat: Chat) -> Decision:
        while True:
            request = pb.CheckToolResultRequest(name=repair(name), text=repair(text), **self.fields(chat))
            response = await self._call("CheckToolResult", request, pb.CheckToolResultResponse)
            decision = read_decision(response.decision)
            if _learn(chat, decision):
                break
        # A tool may repeat a value that it was given, where no rule would find it.
        hidden = hide(decision.text, decision.pseudonyms)
        if hidden == decision.text or decision.blocked:
            return decision
        return replace(decision, verdict="rewrite", text=hidden)

    async def review(self, generate: Generate, fallback: Generate | None, chat: Chat) -> Reply:
        fields, history = self.fields(chat), list(chat.get("history") or ())
        write, messages, attempt = generate, list(history), 0
        while True:
            draft = read_draft(await self.transport.resolve(write(messages)))
            if reply := draft.unspoken():
                return reply
            request = pb.ReviewRequest(text=draft.text, attempt=attempt, **fields)
            response = await self._call("Review", request, pb.ReviewResponse)
            if response.outcome in (pb.OUTCOME_PASS, pb.OUTCOME_FAIL):
                # If the server's own model wrote what passed, the draft's calls went with the draft.
                return read_reply(Draft() if len(response.attempts) > 1 else draft, response)
            if response.outcome != pb.OUTCOME_RETRY:
                raise unexpected("an unknown outcome")
            write = fallback if fallback and response.retry.use_fallback else generate
            messages, attempt = retry_messages(response.retry.messages, history), response.retry.attempt
