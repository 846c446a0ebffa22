from . import decision_pb2 as _decision_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTCOME_UNSPECIFIED: _ClassVar[Outcome]
    OUTCOME_PASS: _ClassVar[Outcome]
    OUTCOME_RETRY: _ClassVar[Outcome]
    OUTCOME_FAIL: _ClassVar[Outcome]
OUTCOME_UNSPECIFIED: Outcome
OUTCOME_PASS: Outcome
OUTCOME_RETRY: Outcome
OUTCOME_FAIL: Outcome

class CheckInputRequest(_message.Message):
    __slots__ = ("text", "rule_set", "user_id", "conversation_id", "system_prompt", "history", "images", "draft", "pseudonyms")
    class PseudonymsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_PROMPT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    PSEUDONYMS_FIELD_NUMBER: _ClassVar[int]
    text: str
    rule_set: str
    user_id: str
    conversation_id: str
    system_prompt: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    images: _containers.RepeatedScalarFieldContainer[str]
    draft: Draft
    pseudonyms: _containers.ScalarMap[str, str]
    def __init__(self, text: _Optional[str] = ..., rule_set: _Optional[str] = ..., user_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., system_prompt: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., images: _Optional[_Iterable[str]] = ..., draft: _Optional[_Union[Draft, _Mapping]] = ..., pseudonyms: _Optional[_Mapping[str, str]] = ...) -> None: ...

class CheckInputResponse(_message.Message):
    __slots__ = ("decision",)
    DECISION_FIELD_NUMBER: _ClassVar[int]
    decision: _decision_pb2.Decision
    def __init__(self, decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ...) -> None: ...

class CheckOutputRequest(_message.Message):
    __slots__ = ("text", "rule_set", "user_id", "conversation_id", "system_prompt", "history", "images", "draft", "pseudonyms")
    class PseudonymsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_PROMPT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    PSEUDONYMS_FIELD_NUMBER: _ClassVar[int]
    text: str
    rule_set: str
    user_id: str
    conversation_id: str
    system_prompt: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    images: _containers.RepeatedScalarFieldContainer[str]
    draft: Draft
    pseudonyms: _containers.ScalarMap[str, str]
    def __init__(self, text: _Optional[str] = ..., rule_set: _Optional[str] = ..., user_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., system_prompt: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., images: _Optional[_Iterable[str]] = ..., draft: _Optional[_Union[Draft, _Mapping]] = ..., pseudonyms: _Optional[_Mapping[str, str]] = ...) -> None: ...

class CheckOutputResponse(_message.Message):
    __slots__ = ("decision", "tool_calls")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    decision: _decision_pb2.Decision
    tool_calls: _containers.RepeatedCompositeFieldContainer[ToolCall]
    def __init__(self, decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ..., tool_calls: _Optional[_Iterable[_Union[ToolCall, _Mapping]]] = ...) -> None: ...

class CheckOutputStreamRequest(_message.Message):
    __slots__ = ("text", "rule_set", "user_id", "conversation_id", "system_prompt", "history", "images", "draft", "pseudonyms")
    class PseudonymsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_PROMPT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    PSEUDONYMS_FIELD_NUMBER: _ClassVar[int]
    text: str
    rule_set: str
    user_id: str
    conversation_id: str
    system_prompt: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    images: _containers.RepeatedScalarFieldContainer[str]
    draft: Draft
    pseudonyms: _containers.ScalarMap[str, str]
    def __init__(self, text: _Optional[str] = ..., rule_set: _Optional[str] = ..., user_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., system_prompt: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., images: _Optional[_Iterable[str]] = ..., draft: _Optional[_Union[Draft, _Mapping]] = ..., pseudonyms: _Optional[_Mapping[str, str]] = ...) -> None: ...

class CheckOutputStreamResponse(_message.Message):
    __slots__ = ("decision", "tool_calls", "text", "halted")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    HALTED_FIELD_NUMBER: _ClassVar[int]
    decision: _decision_pb2.Decision
    tool_calls: _containers.RepeatedCompositeFieldContainer[ToolCall]
    text: str
    halted: bool
    def __init__(self, decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ..., tool_calls: _Optional[_Iterable[_Union[ToolCall, _Mapping]]] = ..., text: _Optional[str] = ..., halted: bool = ...) -> None: ...

class CheckToolCallRequest(_message.Message):
    __slots__ = ("arguments", "rule_set", "user_id", "conversation_id", "system_prompt", "history", "images", "draft", "pseudonyms", "name")
    class PseudonymsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_PROMPT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    PSEUDONYMS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    arguments: str
    rule_set: str
    user_id: str
    conversation_id: str
    system_prompt: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    images: _containers.RepeatedScalarFieldContainer[str]
    draft: Draft
    pseudonyms: _containers.ScalarMap[str, str]
    name: str
    def __init__(self, arguments: _Optional[str] = ..., rule_set: _Optional[str] = ..., user_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., system_prompt: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., images: _Optional[_Iterable[str]] = ..., draft: _Optional[_Union[Draft, _Mapping]] = ..., pseudonyms: _Optional[_Mapping[str, str]] = ..., name: _Optional[str] = ...) -> None: ...

class CheckToolCallResponse(_message.Message):
    __slots__ = ("decision",)
    DECISION_FIELD_NUMBER: _ClassVar[int]
    decision: _decision_pb2.Decision
    def __init__(self, decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ...) -> None: ...

class CheckToolResultRequest(_message.Message):
    __slots__ = ("text", "rule_set", "user_id", "conversation_id", "system_prompt", "history", "images", "draft", "pseudonyms", "name")
    class PseudonymsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_PROMPT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    PSEUDONYMS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    text: str
    rule_set: str
    user_id: str
    conversation_id: str
    system_prompt: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    images: _containers.RepeatedScalarFieldContainer[str]
    draft: Draft
    pseudonyms: _containers.ScalarMap[str, str]
    name: str
    def __init__(self, text: _Optional[str] = ..., rule_set: _Optional[str] = ..., user_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., system_prompt: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., images: _Optional[_Iterable[str]] = ..., draft: _Optional[_Union[Draft, _Mapping]] = ..., pseudonyms: _Optional[_Mapping[str, str]] = ..., name: _Optional[str] = ...) -> None: ...

class CheckToolResultResponse(_message.Message):
    __slots__ = ("decision",)
    DECISION_FIELD_NUMBER: _ClassVar[int]
    decision: _decision_pb2.Decision
    def __init__(self, decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ...) -> None: ...

class ReviewRequest(_message.Message):
    __slots__ = ("text", "rule_set", "user_id", "conversation_id", "system_prompt", "history", "images", "draft", "pseudonyms", "attempt")
    class PseudonymsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_PROMPT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    PSEUDONYMS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    text: str
    rule_set: str
    user_id: str
    conversation_id: str
    system_prompt: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    images: _containers.RepeatedScalarFieldContainer[str]
    draft: Draft
    pseudonyms: _containers.ScalarMap[str, str]
    attempt: int
    def __init__(self, text: _Optional[str] = ..., rule_set: _Optional[str] = ..., user_id: _Optional[str] = ..., conversation_id: _Optional[str] = ..., system_prompt: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., images: _Optional[_Iterable[str]] = ..., draft: _Optional[_Union[Draft, _Mapping]] = ..., pseudonyms: _Optional[_Mapping[str, str]] = ..., attempt: _Optional[int] = ...) -> None: ...

class ReviewResponse(_message.Message):
    __slots__ = ("decision", "tool_calls", "outcome", "retry", "attempts")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    RETRY_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    decision: _decision_pb2.Decision
    tool_calls: _containers.RepeatedCompositeFieldContainer[ToolCall]
    outcome: Outcome
    retry: Retry
    attempts: _containers.RepeatedCompositeFieldContainer[Attempt]
    def __init__(self, decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ..., tool_calls: _Optional[_Iterable[_Union[ToolCall, _Mapping]]] = ..., outcome: _Optional[_Union[Outcome, str]] = ..., retry: _Optional[_Union[Retry, _Mapping]] = ..., attempts: _Optional[_Iterable[_Union[Attempt, _Mapping]]] = ...) -> None: ...

class Retry(_message.Message):
    __slots__ = ("messages", "guidance", "attempt", "use_fallback")
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    GUIDANCE_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    USE_FALLBACK_FIELD_NUMBER: _ClassVar[int]
    messages: _containers.RepeatedCompositeFieldContainer[Message]
    guidance: str
    attempt: int
    use_fallback: bool
    def __init__(self, messages: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., guidance: _Optional[str] = ..., attempt: _Optional[int] = ..., use_fallback: bool = ...) -> None: ...

class Attempt(_message.Message):
    __slots__ = ("attempt", "model", "decision")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    model: str
    decision: _decision_pb2.Decision
    def __init__(self, attempt: _Optional[int] = ..., model: _Optional[str] = ..., decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ...) -> None: ...

class Message(_message.Message):
    __slots__ = ("role", "text", "tool_calls", "tool_call_id", "images")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    role: str
    text: str
    tool_calls: _containers.RepeatedCompositeFieldContainer[MessageToolCall]
    tool_call_id: str
    images: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, role: _Optional[str] = ..., text: _Optional[str] = ..., tool_calls: _Optional[_Iterable[_Union[MessageToolCall, _Mapping]]] = ..., tool_call_id: _Optional[str] = ..., images: _Optional[_Iterable[str]] = ...) -> None: ...

class MessageToolCall(_message.Message):
    __slots__ = ("id", "name", "arguments")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    arguments: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments: _Optional[str] = ...) -> None: ...

class ToolCall(_message.Message):
    __slots__ = ("name", "arguments", "decision")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    name: str
    arguments: str
    decision: _decision_pb2.Decision
    def __init__(self, name: _Optional[str] = ..., arguments: _Optional[str] = ..., decision: _Optional[_Union[_decision_pb2.Decision, _Mapping]] = ...) -> None: ...

class Draft(_message.Message):
    __slots__ = ("source", "files")
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    source: str
    files: _containers.ScalarMap[str, bytes]
    def __init__(self, source: _Optional[str] = ..., files: _Optional[_Mapping[str, bytes]] = ...) -> None: ...
