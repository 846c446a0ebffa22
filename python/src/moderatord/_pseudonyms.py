"""Keeps restored values from the model."""

import json
import re
from collections.abc import Mapping

from ._unicode import repair

_JSON_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*')
_SHORT_WORD = re.compile(r"[A-Za-z0-9]{1,4}")
# Latin letters or a number. A date, a time or a decimal is one number.
_RUN = r"[A-Za-z]+|[0-9]+(?:[.:/-][0-9]+)*"


def hide(text: str, pseudonyms: Mapping[str, str]) -> str:
    """Puts placeholders back in place of their values. JSON stays valid.

    A short value is inside other words by chance. It counts only as a whole word, or as half of one such as 10B.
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
    long_values = [value for value in stand_ins if not _SHORT_WORD.fullmatch(value)]
    anywhere = re.compile("|".join(map(re.escape, sorted(long_values, key=len, reverse=True))))
    words = re.compile("|".join([f"(?:{_RUN})+", *map(re.escape, pseudonyms)]))

    def in_word(found: re.Match[str]) -> str:
        halves = re.findall(_RUN, found[0])
        parts = halves if len(halves) == 2 and found[0] not in stand_ins else [found[0]]
        return "".join(stand_ins.get(part, part) for part in parts)

    def in_text(text: str) -> str:
        text = anywhere.sub(lambda found: stand_ins[found[0]], text)
        return words.sub(in_word, text) if len(long_values) < len(stand_ins) else text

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
        return isinstance(json.loads(text), dict | list | str)
    except (ValueError, RecursionError):
        return False
