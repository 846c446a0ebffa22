"""Converts between the API's messages and ours."""

from typing import Any, Literal

from ._errors import unexpected
from ._openai import Draft, new_call_id, to_proto
from ._proto import decision_pb2
from ._proto import moderation_pb2 as pb
from ._pseudonyms import hide
from ._settings import refuse_unknown
from ._types import Chat, Decision, Finding, Reply, ToolCall
from ._unicode import repair

_VERDICTS: dict[int, Literal["allow", "rewrite", "block"]] = {
    decision_pb2.VERDICT_ALLOW: "allow",
    decision_pb2.VERDICT_REWRITE: "rewrite",
    decision_pb2.VERDICT_BLOCK: "block",
}
_SEVERITIES = {number: name.removeprefix("SEVERITY_").lower() for name, number in decision_pb2.Severity.items()}
_ACTIONS = {number: name.removeprefix("ACTION_").lower() for name, number in decision_pb2.Action.items()}


def request_fields(chat: Chat, rule_set: str) -> dict[str, Any]:
    """Returns the fields that every kind of request has."""
    refuse_unknown(set(chat), Chat.__optional_keys__)
    images = chat.get("images") or ()
    if isinstance(images, str):
        raise TypeError("images must be a list of URLs, not one str")
    return {
        "rule_set": repair(chat.get("rule_set") or rule_set),
        "user_id": _identifier(chat.get("user_id")),
        "conversation_id": _identifier(chat.get("conversation_id")),
        "system_prompt": repair(chat.get("system_prompt") or ""),
        "history": [to_proto(turn) for turn in chat.get("history") or ()],
        "images": [repair(image) for image in images],
        "pseudonyms": dict(chat.get("pseudonyms") or {}),
    }


def _identifier(value: str | int | None) -> str:
    return "" if value is None else repair(str(value))


def read_decision(decision: decision_pb2.Decision) -> Decision:
    if decision.verdict not in _VERDICTS:
        raise unexpected("an unknown verdict")
    return Decision(
        id=decision.id,
        verdict=_VERDICTS[decision.verdict],
        text=decision.text,
        replaced=decision.replaced,
        findings=tuple(map(_read_finding, decision.findings)),
        findings_omitted=decision.findings_omitted,
        rule_set=decision.rule_set,
        revision=decision.revision,
        errors=tuple(decision.errors),
        bases=tuple((base.rule_set, base.revision) for base in decision.bases),
        pseudonyms=dict(decision.pseudonyms),
    )


def _read_finding(finding: decision_pb2.Finding) -> Finding:
    return Finding(
        rule_id=finding.rule_id,
        entry=finding.entry,
        category=finding.category,
        severity=_SEVERITIES.get(finding.severity, "unspecified"),
        action=_ACTIONS.get(finding.action, "unspecified"),
        score=finding.score,
        reason=finding.reason,
        shadow=finding.shadow,
        path=finding.path,
        start=finding.start,
        end=finding.end,
    )


def read_reply(
    draft: Draft, response: pb.CheckOutputResponse | pb.CheckOutputStreamResponse | pb.ReviewResponse
) -> Reply:
    decision = read_decision(response.decision)
    if decision.replaced or decision.blocked:
        return Reply(decision.text, True, decision)
    parsed = (
        ToolCall(new_call_id(), c.name, hide(c.arguments, decision.pseudonyms), read_decision(c.decision))
        for c in response.tool_calls
    )
    calls = (*draft.calls, *parsed)
    # Providers want their own fields back with calls. Elsewhere they are only unchecked text.
    return Reply(decision.text, False, decision, calls, draft.extra if calls else {})
