from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_ALLOW: _ClassVar[Verdict]
    VERDICT_REWRITE: _ClassVar[Verdict]
    VERDICT_BLOCK: _ClassVar[Verdict]

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_BLOCK: _ClassVar[Action]
    ACTION_REWRITE: _ClassVar[Action]
    ACTION_REDACT: _ClassVar[Action]
    ACTION_FLAG: _ClassVar[Action]
    ACTION_PSEUDONYMIZE: _ClassVar[Action]

class Severity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEVERITY_UNSPECIFIED: _ClassVar[Severity]
    SEVERITY_LOW: _ClassVar[Severity]
    SEVERITY_MEDIUM: _ClassVar[Severity]
    SEVERITY_HIGH: _ClassVar[Severity]

class Stage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STAGE_UNSPECIFIED: _ClassVar[Stage]
    STAGE_INPUT: _ClassVar[Stage]
    STAGE_OUTPUT: _ClassVar[Stage]
    STAGE_TOOL_CALL: _ClassVar[Stage]
    STAGE_TOOL_RESULT: _ClassVar[Stage]
    STAGE_ERASURE: _ClassVar[Stage]
VERDICT_UNSPECIFIED: Verdict
VERDICT_ALLOW: Verdict
VERDICT_REWRITE: Verdict
VERDICT_BLOCK: Verdict
ACTION_UNSPECIFIED: Action
ACTION_BLOCK: Action
ACTION_REWRITE: Action
ACTION_REDACT: Action
ACTION_FLAG: Action
ACTION_PSEUDONYMIZE: Action
SEVERITY_UNSPECIFIED: Severity
SEVERITY_LOW: Severity
SEVERITY_MEDIUM: Severity
SEVERITY_HIGH: Severity
STAGE_UNSPECIFIED: Stage
STAGE_INPUT: Stage
STAGE_OUTPUT: Stage
STAGE_TOOL_CALL: Stage
STAGE_TOOL_RESULT: Stage
STAGE_ERASURE: Stage

class Decision(_message.Message):
    __slots__ = ("id", "verdict", "text", "replaced", "findings", "findings_omitted", "rule_set", "revision", "errors", "error_explanations", "pseudonyms", "bases")
    class PseudonymsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    REPLACED_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_OMITTED_FIELD_NUMBER: _ClassVar[int]
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    ERROR_EXPLANATIONS_FIELD_NUMBER: _ClassVar[int]
    PSEUDONYMS_FIELD_NUMBER: _ClassVar[int]
    BASES_FIELD_NUMBER: _ClassVar[int]
    id: str
    verdict: Verdict
    text: str
    replaced: bool
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    findings_omitted: int
    rule_set: str
    revision: str
    errors: _containers.RepeatedScalarFieldContainer[str]
    error_explanations: _containers.RepeatedCompositeFieldContainer[Explanation]
    pseudonyms: _containers.ScalarMap[str, str]
    bases: _containers.RepeatedCompositeFieldContainer[Base]
    def __init__(self, id: _Optional[str] = ..., verdict: _Optional[_Union[Verdict, str]] = ..., text: _Optional[str] = ..., replaced: bool = ..., findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., findings_omitted: _Optional[int] = ..., rule_set: _Optional[str] = ..., revision: _Optional[str] = ..., errors: _Optional[_Iterable[str]] = ..., error_explanations: _Optional[_Iterable[_Union[Explanation, _Mapping]]] = ..., pseudonyms: _Optional[_Mapping[str, str]] = ..., bases: _Optional[_Iterable[_Union[Base, _Mapping]]] = ...) -> None: ...

class Base(_message.Message):
    __slots__ = ("rule_set", "revision")
    RULE_SET_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    rule_set: str
    revision: str
    def __init__(self, rule_set: _Optional[str] = ..., revision: _Optional[str] = ...) -> None: ...

class Explanation(_message.Message):
    __slots__ = ("code", "text", "args", "parts")
    class ArgsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class PartsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Explanation
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Explanation, _Mapping]] = ...) -> None: ...
    CODE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    code: str
    text: str
    args: _containers.ScalarMap[str, str]
    parts: _containers.MessageMap[str, Explanation]
    def __init__(self, code: _Optional[str] = ..., text: _Optional[str] = ..., args: _Optional[_Mapping[str, str]] = ..., parts: _Optional[_Mapping[str, Explanation]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("rule_id", "entry", "category", "severity", "action", "score", "reason", "shadow", "path", "start", "end", "reason_code", "reason_args")
    class ReasonArgsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    RULE_ID_FIELD_NUMBER: _ClassVar[int]
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SHADOW_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    REASON_CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_ARGS_FIELD_NUMBER: _ClassVar[int]
    rule_id: str
    entry: str
    category: str
    severity: Severity
    action: Action
    score: float
    reason: str
    shadow: bool
    path: str
    start: int
    end: int
    reason_code: str
    reason_args: _containers.ScalarMap[str, str]
    def __init__(self, rule_id: _Optional[str] = ..., entry: _Optional[str] = ..., category: _Optional[str] = ..., severity: _Optional[_Union[Severity, str]] = ..., action: _Optional[_Union[Action, str]] = ..., score: _Optional[float] = ..., reason: _Optional[str] = ..., shadow: bool = ..., path: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., reason_code: _Optional[str] = ..., reason_args: _Optional[_Mapping[str, str]] = ...) -> None: ...
