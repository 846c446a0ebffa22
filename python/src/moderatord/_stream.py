"""The check of a streamed reply, for both clients."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from typing import TYPE_CHECKING, Any

from ._openai import Deltas
from ._proto import moderation_pb2 as pb
from ._transport import Duplex, Transport
from ._types import Reply
from ._unicode import Joiner
from ._wire import read_reply

if TYPE_CHECKING:
    from typing_extensions import Self

_END = object()
# A model that is stuck writing white space must still meet the server's limit.
_MOST_BLANKS = 1024


class AsyncStream:
    """Yields the pieces of a reply that are safe to show. Read `reply` afterwards."""

    def __init__(self, transport: Transport, chunks: Any, fields: dict[str, Any]) -> None:
        self._transport, self._fields = transport, fields
        self._chunks = aiter(chunks) if isinstance(chunks, AsyncIterable) else iter(chunks)
        # An SDK's stream and its iterator are two objects, and the first holds the connection.
        self._unclosed = [chunks] if self._chunks is chunks else [chunks, self._chunks]
        self._call: Duplex | None = None
        self._reply: Reply | None = None
        self._texts = self._relay()

    def __aiter__(self) -> AsyncIterator[str]:
        return self._texts

    @property
    def reply(self) -> Reply:
        """The whole reply. If it is `replaced`, its text takes the place of everything shown."""
        if self._reply is None:
            raise RuntimeError("the stream was not read to its end, so nothing was decided")
        return self._reply

    async def close(self) -> None:
        """Gives up on the reply, and stops the model."""
        await self._texts.aclose()
        await self._release()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _relay(self) -> AsyncGenerator[str, None]:
        """Waits for each piece's answer before it reads the next.

        So a halt wastes no tokens, neither side can stall on flow control, and the
        model's stream is read only by the caller's own thread or task.
        """
        deltas, joiner, held, halted = Deltas(), Joiner(), "", False
        try:
            while not halted and (chunk := await self._next_chunk()) is not _END:
                text = joiner.feed(chunk or "" if isinstance(chunk, str | bytes | None) else deltas.add(chunk))
                held += text
                # White space before native calls is not a reply.
                if text.strip() or (text and self._call) or len(held) > _MOST_BLANKS:
                    response = await self._send(held)
                    held, halted = "", response.halted
                    if response.text:
                        yield response.text
            await self._stop_model()

            draft = deltas.draft("" if halted else held + joiner.finish())
            if self._call is None and (reply := draft.unspoken()):
                self._reply = reply
                return
            rest = (await self._send(draft.text)).text if draft.text or self._call is None else ""
            last = await self._send(None)
            self._reply = read_reply(draft, last)
            if rest := rest + last.text:
                yield rest
        finally:
            await self._release()

    async def _next_chunk(self) -> Any:
        if isinstance(self._chunks, AsyncIterator):
            return await anext(self._chunks, _END)
        return next(self._chunks, _END)

    async def _send(self, text: str | None) -> pb.CheckOutputStreamResponse:
        """With None, closes our side."""
        if self._call:
            request = None if text is None else pb.CheckOutputStreamRequest(text=text).SerializeToString()
            return pb.CheckOutputStreamResponse.FromString(await self._call.exchange(request))
        first = pb.CheckOutputStreamRequest(text=text, **self._fields).SerializeToString()

        async def start(target: str, _seconds: float) -> bytes:
            self._hang_up()
            self._call = self._transport.open(target)
            return await self._call.exchange(first)

        answer = await self._transport.on_a_replica(start, self._transport.settings.timeout)
        return pb.CheckOutputStreamResponse.FromString(answer)

    def _hang_up(self) -> None:
        if self._call:
            self._call.cancel()

    async def _stop_model(self) -> None:
        while self._unclosed:
            source = self._unclosed.pop()
            if close := getattr(source, "aclose", None) or getattr(source, "close", None):
                await self._transport.resolve(close())

    async def _release(self) -> None:
        self._hang_up()
        await self._stop_model()
