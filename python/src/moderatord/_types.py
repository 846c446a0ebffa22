"""What callers give and get."""

from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypedDict

from ._pseudonyms import hide

Message: TypeAlias = Any
"""An OpenAI chat message. Ours are dicts; yours may be an SDK's objects. It is `Any` to fit every SDK's types."""


class Chat(TypedDict, total=False):
    """What a check should know of the conversation: the keyword arguments of every call."""

    rule_set: str
    """Overrides the client's."""
    user_id: str | int
    conversation_id: str | int
    system_prompt: str
    """The confidential text that prompt_leak looks for in replies."""
    history: Sequence[Message]
    """The messages that the model is given. They are context for a judge, and are not themselves checked."""
    images: Sequence[str]
    """URLs or data URLs that come with the checked text."""
    pseudonyms: MutableMapping[str, str]
    """The conversation's placeholders, such as "[PHONE_1]", with their values. Begin with an empty dict, which
    checks add to, and keep it with the history. Without it, what a rule pseudonymizes is never put back."""


@dataclass(frozen=True)
class Finding:
    """One hit of one rule. `text[start:end]` is the hit in the checked text."""

    rule_id: str
    entry: str
    category: str
    severity: str
    """"low", "medium" or "high"."""
    action: str
    """"block", "rewrite", "redact", "pseudonymize" or "flag"."""
    score: float
    reason: str
    shadow: bool
    path: str
    start: int
    end: int


@dataclass(frozen=True)
class Decision:
    """The answer to a check."""

    id: str
    """Names the audit record."""
    verdict: Literal["allow", "rewrite", "block"]
    text: str
    """Always what to use next: the original, the changed text or a notice."""
    replaced: bool
    """True if `text` stands in for the whole message."""
    findings: tuple[Finding, ...]
    findings_omitted: int
    rule_set: str
    revision: str
    errors: tuple[str, ...]
    """The checks that could not run."""
    bases: tuple[tuple[str, str], ...] = ()
    """The name and revision of each rule set that it extends, nearest first."""
    pseudonyms: dict[str, str] = field(default_factory=dict, hash=False, repr=False)
    """The request's and any new ones. The values are private: do not log them."""

    @property
    def blocked(self) -> bool:
        """True if the bot should stop, and show `text` as a notice."""
        return self.verdict == "block"

    def __bool__(self) -> bool:
        # `if client.check_input(text):` would otherwise let everything through.
        raise TypeError("a Decision is neither true nor false; test decision.blocked, and use decision.text")


@dataclass(frozen=True)
class ToolCall:
    """A call that the model wants to make."""

    id: str
    name: str
    arguments: str
    """A JSON object, if the model got it right."""
    decision: Decision | None = None
    """A call parsed from DSML comes with its decision. `run_tools` checks the others."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The call's other fields, such as a provider's signature."""


@dataclass(frozen=True)
class Reply:
    """A model's reply after its check."""

    text: str
    """For the user. It has the values of pseudonyms."""
    replaced: bool
    """True if `text` is a notice or a substitute. It replaces whatever a stream has shown. If empty, stay silent."""
    decision: Decision | None
    """None if the model only made native calls, with no text to check."""
    tool_calls: tuple[ToolCall, ...] = ()
    """Native calls, then those from DSML. If there are any, give the reply to `run_tools`."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Fields that go back to the model with its calls, such as reasoning_content. They are unchecked."""

    @property
    def message(self) -> Message:
        """The turn to add to the history, where pseudonyms stay placeholders."""
        content = self.text if self.decision is None else hide(self.text, self.decision.pseudonyms)
        message = {**self.extra, "role": "assistant", "content": content}
        if self.tool_calls:
            message["tool_calls"] = [
                {**c.extra, "id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
                for c in self.tool_calls
            ]
        return message
