"""A shop's chat bot for the terminal, with every message checked by moderatord."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import openai

import moderatord

SYSTEM_PROMPT = (
    "You are Mia, who helps the customers of a tea shop. Be brief, and use the tools for orders and refunds."
)
MAX_ROUNDS = 5


def order_status(order_id: str) -> dict[str, str]:
    return {"order_id": order_id, "status": "shipped", "courier_phone": "13812345678"}


def refund(amount: float) -> str:
    return f"Refunded: {amount}"


def declare(name: str, argument: str, kind: str) -> Any:
    parameters = {"type": "object", "properties": {argument: {"type": kind}}, "required": [argument]}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


TOOLS: dict[str, Callable[..., object]] = {"order_status": order_status, "refund": refund}
DECLARED = [declare("order_status", "order_id", "string"), declare("refund", "amount", "number")]


class Bot:
    def __init__(self, guard: moderatord.Client, model: str, fallback: str, stream: bool) -> None:
        self.guard, self.stream = guard, stream
        # Any OpenAI-compatible model, at OPENAI_BASE_URL with OPENAI_API_KEY.
        self.api = openai.OpenAI()
        self.generate, self.fallback = partial(self.complete, model), partial(self.complete, fallback)
        self.history: list[moderatord.Message] = [{"role": "system", "content": SYSTEM_PROMPT}]
        self.chat = moderatord.Chat(
            user_id="terminal", system_prompt=SYSTEM_PROMPT, history=self.history, pseudonyms={}
        )

    def complete(self, model: str, messages: list[moderatord.Message]) -> Any:
        return self.api.chat.completions.create(model=model, messages=messages, tools=DECLARED, stream=self.stream)

    def answer(self, text: str) -> None:
        decision = self.guard.check_input(text, **self.chat)
        if decision.blocked:
            print(decision.text)
            return
        self.history.append({"role": "user", "content": decision.text})
        for _ in range(MAX_ROUNDS):
            reply = self.streamed_reply() if self.stream else self.reviewed_reply()
            self.history += self.guard.run_tools(reply, TOOLS, **self.chat)
            if not reply.tool_calls:
                return
        raise RuntimeError("the model keeps calling tools")

    def reviewed_reply(self) -> moderatord.Reply:
        reply = self.guard.review(self.generate, self.fallback, **self.chat)
        if reply.text:
            print(reply.text)
        return reply

    def streamed_reply(self) -> moderatord.Reply:
        with self.guard.stream(self.generate(self.history), **self.chat) as stream:
            for text in stream:
                print(text, end="", flush=True)
        if stream.reply.replaced:
            # A chat app would edit the message.
            print(f" [withdrawn]\n{stream.reply.text}", end="")
        if stream.reply.text:
            print()
        return stream.reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", action="store_true", help="show replies as they are written, with no Review loop")
    stream = parser.parse_args().stream
    model = os.environ.get("MODEL") or sys.exit("set MODEL to the model's name")
    address = os.environ.get("MODERATORD_SERVER") or "127.0.0.1:50051"
    with moderatord.Client(address, api_key=os.environ.get("MODERATORD_KEY"), rule_set="shop") as guard:
        bot = Bot(guard, model, os.environ.get("FALLBACK_MODEL") or model, stream)
        for line in sys.stdin:
            try:
                bot.answer(line.rstrip("\n"))
            except (moderatord.Error, openai.OpenAIError, RuntimeError) as error:
                print(error, file=sys.stderr)
                print("Sorry, I cannot answer right now.")


if __name__ == "__main__":
    main()
