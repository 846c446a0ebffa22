"""Keeps restored values from the model."""

import json
import re
from collections.abc import Mapping

from ._unicode import repair

_JSON_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*')


def hide(text: str, pseudonyms: Mapping[str, str]) -> str:
    """Puts placeholders back in place of their values. JSON stays valid."""
    # A placeholder stands for itself, since a short value may be part of it.
    stand_ins = {placeholder: placeholder for placeholder in pseudonyms}
    # The user's placeholder wins, and its number is shorter than a tool's.
    for placeholder in sorted(pseudonyms, key=len):
        if value := pseudonyms[placeholder]:
            stand_ins.setdefault(value, placeholder)
            stand_ins.setdefault(_quote(value)[1:-1], placeholder)
    if not stand_ins:
        return text
    pattern = re.compile("|".join(map(re.escape, sorted(stand_ins, key=len, reverse=True))))

    def in_text(text: str) -> str:
        return pattern.sub(lambda found: stand_ins[found[0]], text)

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
