"""Connects a chat bot to moderatord: the checks, the stream, the Review loop and the tool loop.

An `Error` means that nothing was decided, so the text must not be used.
"""

from ._async import AsyncClient
from ._errors import Error
from ._settings import TLS, Options
from ._stream import AsyncStream
from ._sync import Client, Stream
from ._types import Chat, Decision, Finding, Message, Reply, ToolCall

__all__ = [
    "TLS",
    "AsyncClient",
    "AsyncStream",
    "Chat",
    "Client",
    "Decision",
    "Error",
    "Finding",
    "Message",
    "Options",
    "Reply",
    "Stream",
    "ToolCall",
]
