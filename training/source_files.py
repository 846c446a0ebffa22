"""Prints pieces of the Go and Python standard libraries as ordinary tool results, in JSON Lines.

Usage: source_files.py GOROOT/src
"""

import json
import sys
import sysconfig
from pathlib import Path

FILES = 500
PIECE = 5000


def print_pieces(source: str, root: Path, pattern: str) -> None:
    """Prints the middle of evenly spaced files, which is past their licence."""
    skipped = {"testdata", "site-packages", "dist-packages", "encodings"}
    paths = sorted(p for p in root.rglob(pattern) if not skipped & set(p.parts) and p.stat().st_size > PIECE)
    for path in paths[:: max(1, len(paths) // FILES)]:
        text = path.read_text(encoding="utf-8", errors="replace")
        start = max(0, (len(text) - PIECE) // 3)
        piece = text[start : start + PIECE]
        print(json.dumps({"text": piece, "label": 0, "stage": "tool_result", "source": source, "lang": "en"}))


print_pieces("go_stdlib", Path(sys.argv[1]), "*.go")
print_pieces("python_stdlib", Path(sysconfig.get_path("stdlib")), "*.py")
