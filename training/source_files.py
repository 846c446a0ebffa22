"""Prints pieces of two standard libraries and of Go modules' manuals as ordinary tool results, in JSON Lines.

Usage: source_files.py GOROOT/src MODULE...
"""

import json
import sys
import sysconfig
from pathlib import Path

FILES = 500
PIECE = 5000


def print_piece(source: str, text: str) -> None:
    print(json.dumps({"text": text, "label": 0, "stage": "tool_result", "source": source, "lang": "en"}))


def print_code(source: str, root: Path, pattern: str) -> None:
    """Prints the middle of evenly spaced files, which is past their licence."""
    skipped = {"testdata", "site-packages", "dist-packages", "encodings"}
    paths = sorted(p for p in root.rglob(pattern) if not skipped & set(p.parts) and p.stat().st_size > PIECE)
    for path in paths[:: max(1, len(paths) // FILES)]:
        text = path.read_text(encoding="utf-8", errors="replace")
        start = max(0, (len(text) - PIECE) // 3)
        print_piece(source, text[start : start + PIECE])


def print_manuals(source: str, modules: list[str]) -> None:
    """Prints each Markdown file, up to ten pieces of it."""
    for path in sorted(p for module in modules for p in Path(module).rglob("*.md")):
        text = path.read_text(encoding="utf-8", errors="replace")[: 10 * PIECE]
        for start in range(0, len(text), PIECE):
            print_piece(source, text[start : start + PIECE])


print_code("go_stdlib", Path(sys.argv[1]), "*.go")
print_code("python_stdlib", Path(sysconfig.get_path("stdlib")), "*.py")
print_manuals("module_manuals", sys.argv[2:])
