"""Reads docstrings in the Google, NumPy and reST styles."""

from __future__ import annotations

import inspect
import re
from typing import NamedTuple

_PARAMETERS = {
    *("args", "arguments", "parameters", "params", "attributes"),
    *("keyword args", "keyword arguments", "other parameters"),
}
_RETURNS = {"returns", "return", "yields"}
_OTHERS = {"raises", "example", "examples", "note", "notes", "see also", "warning", "warnings", "references"}

_FIELD = re.compile(r":(\w+)(?:\s+([^:]*))?:(?:\s+(.*)|$)")
_GOOGLE_ENTRY = re.compile(r"(?:[-*] )?[*\\`]*(\w+)`*\s*(?:\(.*?\))?\s*(?::|--?\s)\s*(.*)")
_NUMPY_ENTRY = re.compile(r"([*\\\w]+(?:\s*,\s*[*\\\w]+)*)\s*(?::.*)?$")


class Docstring(NamedTuple):
    description: str
    parameters: dict[str, str]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _heading(lines: list[str], at: int) -> tuple[str, bool] | None:
    """Gives the section that starts at this line, and whether it is NumPy's."""
    title = lines[at].strip().lower()
    if title and at + 1 < len(lines) and re.fullmatch(r"-{3,}", lines[at + 1].strip()):
        return title, True
    if title.endswith(":") and title[:-1] in _PARAMETERS | _RETURNS | _OTHERS:
        return title[:-1], False
    return None


def _entries(lines: list[str]) -> list[tuple[str, str]]:
    """Gives each outermost line, with the deeper ones that follow it."""
    entries: list[tuple[str, str]] = []
    filled = [line for line in lines if line.strip()]
    for line in filled:
        if _indent(line) <= _indent(filled[0]):
            entries.append((line.strip(), ""))
        else:
            entries[-1] = entries[-1][0], f"{entries[-1][1]} {line.strip()}".strip()
    return entries


def _section_end(lines: list[str], start: int, numpy: bool, depth: int) -> int:
    indented = not numpy and _indent(next((line for line in lines[start:] if line.strip()), "")) > depth
    for end in range(start, len(lines)):
        if indented:
            if lines[end].strip() and _indent(lines[end]) <= depth:
                return end
        elif _heading(lines, end) or (not numpy and not lines[end].strip()):
            return end
    return len(lines)


def parse(text: str | None) -> Docstring:
    """Takes the parameters out of a docstring. The rest describes the tool."""
    lines = inspect.cleandoc(text or "").splitlines()
    kept: list[str] = []
    parameters: dict[str, str] = {}
    at = 0
    while at < len(lines):
        heading, field = _heading(lines, at), _FIELD.match(lines[at].strip())
        end = at + 1
        if heading and heading[0] in _PARAMETERS:
            numpy = heading[1]
            end = _section_end(lines, at + 1 + numpy, numpy, _indent(lines[at]))
            for first, more in _entries(lines[at + 1 + numpy : end]):
                if numpy and (entry := _NUMPY_ENTRY.match(first)):
                    parameters.update(dict.fromkeys(re.findall(r"\w+", entry[1]), more))
                elif not numpy and (entry := _GOOGLE_ENTRY.match(first)):
                    parameters[entry[1]] = f"{entry[2]} {more}".strip()
        elif heading and heading[1]:
            kept.append(lines[at].strip() + ":")
            end += 1
        elif field:
            while end < len(lines) and lines[end].strip() and _indent(lines[end]) > _indent(lines[at]):
                end += 1
            body = " ".join([field[3] or "", *map(str.strip, lines[at + 1 : end])]).strip()
            words = (field[2] or "").split()
            if field[1] in ("param", "parameter", "arg", "argument", "key", "keyword", "ivar", "var") and words:
                parameters[words[-1].lstrip("\\*")] = body
            elif field[1] not in ("type", "rtype", "vartype"):
                label = "Returns" if field[1] == "return" else field[1].capitalize()
                kept.append(f"{' '.join([label, *words])}: {body}")
        else:
            kept.append(lines[at])
        at = end
    return Docstring(re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip(), parameters)
