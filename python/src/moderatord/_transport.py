"""gRPC for both clients.

All logic is coroutines over a Transport. The asyncio transport awaits. The
blocking one never suspends, so its client runs a coroutine in a single step.
"""

import asyncio
import inspect
import queue
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from types import ModuleType
from typing import Any, TypeVar, cast

import grpc
from google.protobuf.message import Message as Proto
from grpc import aio

from ._errors import Error, NeedsAsyncClient, from_grpc, is_unread, too_slow, unexpected
from ._settings import Settings

T = TypeVar("T")
Response = TypeVar("Response", bound=Proto)

_SERVICE = "/moderator.v1.ModerationService/"
# The status of a call that has ended is already on its way.
_STATUS_SECONDS = 5


def finish(step: Awaitable[T]) -> T:
    """Runs a coroutine that never suspends."""
    try:
        step.__await__().send(None)
    except StopIteration as done:
        return cast(T, done.value)
    raise NeedsAsyncClient("something was awaited; use AsyncClient")


class Duplex(ABC):
    """An open CheckOutputStream call."""

    @abstractmethod
    async def exchange(self, request: bytes | None) -> bytes:
        """Sends a request, or with None closes our side, and returns the answer."""

    @abstractmethod
    def cancel(self) -> None: ...


class Transport(ABC):
    """The channels to the replicas. Failed calls raise Error."""

    _library: ModuleType
    _duplex: Callable[[Any, Settings], Duplex]

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._channels: dict[str, Any] = {}
        self._calls = self._times_closed = 0

    @abstractmethod
    async def resolve(self, value: Any) -> Any:
        """Returns the outcome of a function that may be async, given what it returned."""

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    def _channel(self, target: str) -> Any:
        # Made on first use, so that a client may be made before its process forks or its event loop runs.
        if channel := self._channels.get(target):
            return channel
        credentials, options = self.settings.credentials, self.settings.channel_options(target)
        if credentials:
            channel = self._library.secure_channel(target, credentials, options)
        else:
            channel = self._library.insecure_channel(target, options)
        # Threads may race here. A lock would stop a client from being pickled for another process.
        first = self._channels.setdefault(target, channel)
        if first is not channel:
            channel.close()
        return first

    async def on_a_replica(self, attempt: Callable[[str, float], Awaitable[T]], seconds: float) -> T:
        """Takes the targets in turn, for as long as no server can have recorded the attempt."""
        targets, start, pause = self.settings.targets, time.monotonic(), 0.01
        first, times_closed = self._calls % len(targets), self._times_closed
        self._calls += 1
        while True:
            for target in targets[first:] + targets[:first]:
                if self._times_closed != times_closed:
                    raise Error(grpc.StatusCode.CANCELLED, "the client was closed")
                try:
                    return await attempt(target, start + seconds - time.monotonic())
                except Error as error:
                    if not is_unread(error):
                        raise
                    refusal = error
            if time.monotonic() + pause - start >= min(seconds, self.settings.connect_timeout):
                raise refusal
            # Callers that were turned away together should not come back together.
            await self.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 0.5)

    async def call(self, method: str, request: Proto, response: type[Response]) -> Response:
        data = request.SerializeToString()

        async def attempt(target: str, seconds: float) -> Response:
            send = self._channel(target).unary_unary(_SERVICE + method)
            try:
                answer = await self.resolve(send(data, timeout=seconds, metadata=self.settings.metadata))
            except grpc.RpcError as failure:
                raise from_grpc(failure) from None
            return response.FromString(answer)

        timeout = self.settings.review_timeout if method == "Review" else self.settings.timeout
        return await self.on_a_replica(attempt, timeout)

    def open(self, target: str) -> Duplex:
        return self._duplex(self._channel(target), self.settings)

    async def close(self) -> None:
        self._times_closed += 1
        for target in self.settings.targets:
            if channel := self._channels.pop(target, None):
                await self.resolve(channel.close())


class _AsyncDuplex(Duplex):
    def __init__(self, channel: aio.Channel, settings: Settings) -> None:
        self._timeout = settings.timeout
        start: aio.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(_SERVICE + "CheckOutputStream")
        self._call = start(metadata=settings.metadata)
        self._ended, self._cause = asyncio.Event(), Error(grpc.StatusCode.UNAVAILABLE, "the stream was lost")
        self._call.add_done_callback(self._keep_cause)

    def _keep_cause(self, call: aio.Call) -> None:
        """If a call ends during a write, gRPC sets an INTERNAL status of its own, before or after the real one."""
        code = finish(call.code())
        if code not in (grpc.StatusCode.OK, grpc.StatusCode.INTERNAL):
            trailers, details = finish(call.trailing_metadata()), finish(call.details())
            self._cause = from_grpc(aio.AioRpcError(code, aio.Metadata(), trailers, details))
            self._ended.set()

    async def exchange(self, request: bytes | None) -> bytes:
        try:
            # gRPC's deadline would cover the whole call, and so the model's time too.
            answer = await asyncio.wait_for(self._exchange(request), self._timeout)
        except asyncio.TimeoutError:
            raise too_slow(self._timeout) from None
        except aio.AioRpcError as failure:
            raise from_grpc(failure) from None
        if not isinstance(answer, bytes):
            raise unexpected("no decision")
        return answer

    async def _exchange(self, request: bytes | None) -> object:
        await self._call.wait_for_connection()
        try:
            await (self._call.done_writing() if request is None else self._call.write(request))
        except asyncio.InvalidStateError:
            pass  # The call has ended, and the read has the cause.
        except aio.AioRpcError as failure:
            if failure.code() != grpc.StatusCode.INTERNAL:
                raise
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._ended.wait(), _STATUS_SECONDS)
            raise self._cause from None
        return await self._call.read()

    def cancel(self) -> None:
        self._call.cancel()


class AsyncTransport(Transport):
    _library, _duplex = aio, _AsyncDuplex

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def resolve(self, value: Any) -> Any:
        return await value if inspect.isawaitable(value) else value


class _BlockingDuplex(Duplex):
    def __init__(self, channel: grpc.Channel, settings: Settings) -> None:
        self._timeout, self._cancelled = settings.timeout, False
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        start: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(_SERVICE + "CheckOutputStream")
        self._call = start(iter(self._requests.get, None), metadata=settings.metadata)

    async def exchange(self, request: bytes | None) -> bytes:
        # gRPC's deadline would cover the whole call, and so the model's time too.
        timer = threading.Timer(self._timeout, self.cancel)
        timer.start()
        self._requests.put(request)
        try:
            answer: bytes = next(self._call)
        except StopIteration:
            raise unexpected("no decision") from None
        except grpc.RpcError as failure:
            raise (too_slow(self._timeout) if self._cancelled else from_grpc(failure)) from None
        finally:
            timer.cancel()
        return answer

    def cancel(self) -> None:
        self._cancelled = True
        self._call.cancel()
        # Frees the thread that gRPC reads requests with.
        self._requests.put(None)


class BlockingTransport(Transport):
    _library, _duplex = grpc, _BlockingDuplex

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251 - this transport blocks by design

    async def resolve(self, value: Any) -> Any:
        if inspect.iscoroutine(value):
            value.close()
        if inspect.isawaitable(value):
            raise NeedsAsyncClient("an async function needs AsyncClient")
        return value
