"""The blocking client."""

from __future__ import annotations

from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ._async import AsyncClient
from ._errors import NeedsAsyncClient
from ._settings import DEFAULT_ADDRESS, Options
from ._stream import AsyncStream
from ._tools import Tools
from ._transport import BlockingTransport, finish
from ._types import Chat, Decision, Message, Reply

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Generate = Callable[[list[Message]], str | Message]


class _BlockingClient(AsyncClient):
    _transport_type = BlockingTransport


class Client:
    """A client of the replicas at `address`: one "host:port", whose DNS records share the calls, or several.

    It connects on first use, and threads may share it. Make one, and keep it.
    """

    def __init__(self, address: str | Sequence[str] = DEFAULT_ADDRESS, **options: Unpack[Options]) -> None:
        self._client = _BlockingClient(address, **options)

    def check_input(self, text: str, **chat: Unpack[Chat]) -> Decision:
        """Checks a user's message before the model sees it."""
        return finish(self._client.check_input(text, **chat))

    def check_output(self, reply: str | Message, **chat: Unpack[Chat]) -> Reply:
        """Checks the model's reply before the user sees it: a text, a message or a completion."""
        return finish(self._client.check_output(reply, **chat))

    def check_tool_call(self, name: str, arguments: str, **chat: Unpack[Chat]) -> Decision:
        """Checks a call before it is run. Unless the decision is blocked, its text is the JSON arguments to use."""
        return finish(self._client.check_tool_call(name, arguments, **chat))

    def check_tool_result(self, name: str, text: str, **chat: Unpack[Chat]) -> Decision:
        """Checks what a tool returned before the model sees it."""
        return finish(self._client.check_tool_result(name, text, **chat))

    def stream(self, chunks: Iterable[object], **chat: Unpack[Chat]) -> Stream:
        """Checks a reply while the model writes it. Chunks are str, UTF-8 bytes or OpenAI's chunks.

        When a rule halts the reply, `chunks` is closed, which stops the model.
        """
        if isinstance(chunks, AsyncIterable):
            raise NeedsAsyncClient("an async iterator needs AsyncClient")
        return Stream(self._client.stream(chunks, **chat))

    def review(self, generate: Generate, fallback: Generate | None = None, **chat: Unpack[Chat]) -> Reply:
        """Has `generate(messages)` answer `history`, and try again with guidance until a reply passes.

        When the rule set's retries are used up, the reply is `replaced` with its failure
        text. `fallback` writes the retries that the rule set gives to a fallback model.
        """
        return finish(self._client.review(generate, fallback, **chat))

    def run_tools(self, reply: Reply, tools: Tools, **chat: Unpack[Chat]) -> list[Message]:
        """Runs a reply's allowed calls in order, as `tools[name](**arguments)`, and checks each result.

        Returns the messages to add to the history: the reply, then an answer to each call. A call that
        is blocked, unknown or malformed does not run, and the model is told. A tool's exception is its
        result. All calls are checked before any runs, but a result that cannot be checked raises `Error`.
        """
        return finish(self._client.run_tools(reply, tools, **chat))

    def close(self) -> None:
        """Ends the calls in progress with an error."""
        finish(self._client.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Stream:
    """Yields the pieces of a reply that are safe to show. Read `reply` afterwards."""

    def __init__(self, stream: AsyncStream) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[str]:
        try:
            while True:
                yield finish(anext(aiter(self._stream)))
        except StopAsyncIteration:
            return
        finally:
            self.close()

    @property
    def reply(self) -> Reply:
        """The whole reply. If it is `replaced`, its text takes the place of everything shown."""
        return self._stream.reply

    def close(self) -> None:
        """Gives up on the reply, and stops the model."""
        finish(self._stream.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
