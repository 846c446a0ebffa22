"""Keeps restored values from the model."""

import json
import re
from collections.abc import Mapping

from ._unicode import repair

_JSON_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*')
_SHORT_WORD = re.compile(r"[A-Za-z0-9]{1,4}")
# A run of Latin letters and digits. A date, a time or a decimal is one word.
_WORD = r"(?:[A-Za-z]+|[0-9]+(?:[.:/-][0-9]+)*)+"


def hide(text: str, pseudonyms: Mapping[str, str], *, from_tool: bool = False) -> str:
    """Puts placeholders back in place of their values. JSON stays valid.

    In a tool's result a short value counts only as a whole word, since it is inside others by chance.
    """
    if not pseudonyms:
        return text
    # A placeholder stands for itself, since a short value may be part of it.
    stand_ins = {placeholder: placeholder for placeholder in pseudonyms}
    # The user's placeholder wins, and its number is shorter than a tool's.
    for placeholder in sorted(pseudonyms, key=len):
        if value := pseudonyms[placeholder]:
            stand_ins.setdefault(value, placeholder)
            stand_ins.setdefault(_quote(value)[1:-1], placeholder)
    anywhere = [value for value in stand_ins if not (from_tool and _SHORT_WORD.fullmatch(value))]
    patterns = [re.compile("|".join(map(re.escape, sorted(anywhere, key=len, reverse=True))))]
    if len(anywhere) < len(stand_ins):
        patterns.append(re.compile("|".join([_WORD, *map(re.escape, pseudonyms)])))

    def in_text(text: str) -> str:
        for pattern in patterns:
            text = pattern.sub(lambda found: stand_ins.get(found[0], found[0]), text)
        return text

    def in_scalar(found: re.Match[str]) -> str:
        if not found[0].startswith('"'):
            return _quote(stand_ins[found[0]]) if found[0] in stand_ins else found[0]
        content = json.loads(found[0])
        hidden = in_text(content)
        return found[0] if hidden == content else repair(_quote(hidden))

    return _JSON_SCALAR.sub(in_scalar, text) if _is_document(text) else in_text(text)


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _is_document(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
