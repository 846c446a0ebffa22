"""Checks an AstrBot's messages, replies and tools with moderatord, as the sender that the platform names.

AstrBot goes on when a plugin raises, so every check here turns a failure into a block.
"""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from astrbot.api import AstrBotConfig, FunctionTool, ToolSet, logger
from astrbot.api.event import AstrMessageEvent, MessageChain, filter
from astrbot.api.message_components import Plain
from astrbot.api.provider import ProviderRequest
from astrbot.api.star import Context, Star
from astrbot.core.agent.handoff import HandoffTool
from astrbot.core.astr_agent_tool_exec import FunctionToolExecutor

import moderatord

# The lowest priority runs last, so that what other plugins add is checked too.
LAST = -sys.maxsize
# Names of an event's extras. The last is AstrBot's own.
CHECKED, CONTEXT, REASONING = "moderatord_checked", "moderatord_context", "_llm_reasoning_content"


@dataclass(frozen=True)
class Checked:
    """A text to use next, which is a notice if it is blocked."""

    text: str
    blocked: bool


class Moderatord(Star):
    def __init__(self, context: Context, config: AstrBotConfig) -> None:
        super().__init__(context)
        self.config = config
        self.client: moderatord.AsyncClient | None = None
        self.pseudonyms: dict[str, dict[str, str]] = {}

    async def terminate(self) -> None:
        if self.client:
            await self.client.close()

    async def check(self, event: AstrMessageEvent, method: str, *texts: str, as_sender: bool = True) -> Checked:
        """Calls one of the client's checks."""
        chat = event.unified_msg_origin
        try:
            # Made here, since AstrBot would run without a plugin whose settings stop it from loading.
            self.client = self.client or moderatord.AsyncClient(
                self.config["address"], api_key=self.config["api_key"], tls=self.config["tls"]
            )
            if chat not in self.pseudonyms:
                self.pseudonyms.setdefault(chat, dict(await self.get_kv_data(chat, {})))
            pseudonyms, known = self.pseudonyms[chat], len(self.pseudonyms[chat])
            result = await getattr(self.client, method)(
                *texts,
                rule_set=self.config["rule_set"],
                user_id=sender(event) if as_sender else "",
                conversation_id=chat,
                pseudonyms=pseudonyms,
                **event.get_extra(CONTEXT, {}),
            )
            # AstrBot's history outlives a restart, and its placeholders must keep their meaning.
            if len(pseudonyms) > known:
                await self.put_kv_data(chat, dict(pseudonyms))
        except Exception as error:
            logger.error(f"moderatord could not check a text: {error}")
            return Checked(self.config["error_text"], True)
        return Checked(result.text, result.replaced if isinstance(result, moderatord.Reply) else result.blocked)

    async def admit(self, event: AstrMessageEvent, text: str) -> str:
        """Returns the sender's text for the model. If it is blocked, the notice is sent and the event stops."""
        checked = await self.check(event, "check_input", text)
        if checked.blocked:
            event.stop_event()
            if checked.text:
                await event.send(MessageChain().message(checked.text))
        event.set_extra(CHECKED, checked.text)
        return checked.text

    async def from_others(self, event: AstrMessageEvent, text: str) -> str:
        """Checks the group's chat, a quotation or the like. It gets no trust, and earns the sender no strike."""
        if not text.strip():
            return text
        return (await self.check(event, "check_input", text, as_sender=False)).text or "[withheld]"

    @filter.event_message_type(filter.EventMessageType.ALL, priority=LAST)
    async def on_message(self, event: AstrMessageEvent) -> None:
        """Checks before there is a request, since AstrBot also gives a message to a running agent, and titles it."""
        if event.is_at_or_wake_command and event.message_str and not event.get_extra("handlers_parsed_params"):
            event.message_str = await self.admit(event, event.message_str)

    @filter.event_message_type(filter.EventMessageType.ALL, priority=sys.maxsize)
    async def turn_streaming_off(self, event: AstrMessageEvent) -> None:
        """AstrBot shows a plugin no part of a stream before it is sent."""
        event.set_extra("enable_streaming", False)

    @filter.on_llm_request(priority=LAST)
    async def on_request(self, event: AstrMessageEvent, request: ProviderRequest) -> None:
        """Checks what the request has besides the sender's message, and guards its tools."""
        # A second check of the message would take its placeholders for typed ones. By now AstrBot
        # may have put it in a template, or taken a wake prefix off it.
        prompt, checked = request.prompt or "", event.get_extra(CHECKED, "")
        if checked and checked in prompt:
            before, _, after = prompt.partition(checked)
            request.prompt = await self.from_others(event, before) + checked + await self.from_others(event, after)
        elif prompt not in checked:
            request.prompt = await self.admit(event, prompt)
        if event.is_stopped():
            return
        for part in request.extra_user_content_parts:
            if getattr(part, "text", None):
                part.text = await self.from_others(event, part.text)
        history = [{"role": "user", "content": request.prompt or ""}]
        event.set_extra(CONTEXT, {"system_prompt": request.system_prompt, "history": history})
        if request.func_tool:
            request.func_tool = ToolSet([self.guarded(tool) for tool in request.func_tool.tools])

    @filter.on_decorating_result(priority=sys.maxsize)
    async def on_reply(self, event: AstrMessageEvent) -> None:
        """Checks each text on its way to the chat. The history keeps the model's own, with its placeholders."""
        result = event.get_result()
        if result is None or not result.is_llm_result():
            return
        if reasoning := event.get_extra(REASONING):
            event.set_extra(REASONING, (await self.check(event, "check_output", reasoning)).text)
        if text := "".join(part.text for part in result.chain if isinstance(part, Plain)):
            checked = await self.check(event, "check_output", text)
            if checked.text != text:
                others = [] if checked.blocked else [part for part in result.chain if not isinstance(part, Plain)]
                result.chain = [Plain(checked.text), *others] if checked.text else others

    def guarded(self, tool: FunctionTool) -> FunctionTool:
        # A sub-agent runs for longer than AstrBot gives any other tool.
        if isinstance(tool, HandoffTool):
            return tool
        guarded = GuardedTool(name=tool.name, description=tool.description, parameters=tool.parameters)
        guarded.active, guarded.tool, guarded.plugin = tool.active, tool, self
        return guarded


def sender(event: AstrMessageEvent) -> str:
    """Has the platform too, since one id can be different people on two, and some let users choose theirs."""
    return f"{event.get_platform_name()}:{event.get_sender_id()}" if event.get_sender_id() else ""


class GuardedTool(FunctionTool):
    """Stands in for a tool, since AstrBot's hooks can neither stop a call nor change a result."""

    tool: FunctionTool
    plugin: Moderatord

    async def call(self, context: Any, /, **arguments: Any) -> AsyncIterator[Any]:
        event = context.context.event

        async def checked_result(text: str) -> str:
            return (await self.plugin.check(event, "check_tool_result", self.name, text)).text

        # As AstrBot does for a plugin's function.
        if self.tool.handler and (declared := (self.parameters or {}).get("properties")):
            arguments = {name: value for name, value in arguments.items() if name in declared}
        call = await self.plugin.check(event, "check_tool_call", self.name, json.dumps(arguments, ensure_ascii=False))
        if call.blocked:
            yield call.text
            return
        try:
            async with aclosing(FunctionToolExecutor.execute(self.tool, context, **json.loads(call.text))) as results:
                async for result in results:
                    if result is None:
                        event.clear_result()  # The tool has sent it, and AstrBot would do so again.
                    for item in result.content if result else ():
                        holder = getattr(item, "resource", item)
                        if getattr(holder, "text", None):
                            holder.text = await checked_result(holder.text)
                    yield result
        except Exception as error:
            yield await checked_result(f"error: {error}")
