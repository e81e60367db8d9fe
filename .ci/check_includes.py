"""Checks that dependencies point one way. Usage: check_includes.py ROOT"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]')
QT_OR_CUDA = re.compile(r"Q[A-Za-z]+(/.*)?|q[a-z]+\.h|(cuda|cupti|nvtx3/).*")
SESSION_SQL = re.compile(r"\b(FROM|INTO|UPDATE|JOIN|TABLE|EXISTS)\s+wg_")


def rooms_of(root: Path) -> list[str]:
    found = re.search(r"set\(rooms ([a-z ]+)\)", (root / "core/CMakeLists.txt").read_text(encoding="utf-8"))
    if found is None:
        sys.exit("core/CMakeLists.txt does not list the rooms")
    return found[1].split()


def allowed_folders(rooms: list[str]) -> dict[str, tuple[str, ...]]:
    """For each part of the product, the folders that it may include."""
    allowed: dict[str, tuple[str, ...]] = {"collector/": ("collector/",)}
    below: tuple[str, ...] = ("collector/spool/",)
    for part in [*(f"core/{room}/" for room in rooms), "ui/", "app/"]:
        below = allowed[part] = (*below, part)
    return allowed


def faults_in(path: str, text: str, allowed: dict[str, tuple[str, ...]]) -> Iterator[str]:
    part = next((part for part in allowed if path.startswith(part)), None)
    if part is None:
        yield f"{path}: lies in none of the rooms"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if SESSION_SQL.search(line) and part != "core/storage/":
            yield f"{path}:{number}: the session's SQL belongs in core/storage/"
        if include := INCLUDE.match(line):
            header = include[1]
            is_own = header.startswith(("app/", "collector/", "core/", "resources/", "tests/", "ui/", "../"))
            if is_own and not header.startswith(allowed[part]):
                yield f"{path}:{number}: {part} may not include {header}"
            if part.startswith("core/") and QT_OR_CUDA.fullmatch(header):
                yield f"{path}:{number}: core has no Qt and no CUDA, so it may not include {header}"


def main(root: Path) -> int:
    allowed = allowed_folders(rooms_of(root))
    files = sorted(
        file
        for top in ("app", "collector", "core", "ui")
        for file in (root / top).rglob("*")
        if file.suffix in (".h", ".cpp")
    )
    faults = [
        fault
        for file in files
        for fault in faults_in(file.relative_to(root).as_posix(), file.read_text(encoding="utf-8"), allowed)
    ]
    print(*faults, f"includes: {len(files)} files, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
