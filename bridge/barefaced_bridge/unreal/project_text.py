"""Small edits to an Unreal project's text files that leave every other byte as it was.

No library does this: JSON writers reformat, and INI parsers lose the repeated `+Key=` lines of Unreal's dialect.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterator

_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_MARK = "\ufeff"
_GAP = re.compile(r"[\s,:]*")
_value_at = json.JSONDecoder(strict=False).raw_decode


def edited(data: bytes, edit: Callable[[str], str]) -> bytes:
    """Bytes that are not UTF-8, as in a file saved in a code page, pass through. Raises `ValueError`."""
    codec = _CODECS.get(data[:2], "utf-8")
    text = data.decode(codec, "surrogateescape")
    if "\0" in text:
        raise ValueError("it is not text")
    mark = _MARK if text.startswith(_MARK) else ""
    return (mark + edit(text.removeprefix(_MARK))).encode(codec, "surrogateescape")


def _line_end(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n|\n|\r", text)) else "\n"


def with_setting(text: str, section: str, key: str, value: str) -> str:
    """An INI file in which the key has that value. Unreal ignores the case of names."""
    lines, end = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", text), _line_end(text)
    inside, found, last = False, False, None
    for index, line in enumerate(lines):
        if line.strip().startswith("["):
            inside = line.strip().lower().startswith(f"[{section.lower()}]")
        elif inside and (match := re.match(rf"(\s*{re.escape(key)}\s*=[ \t]*)([^\r\n]*)", line, re.IGNORECASE)):
            found = True
            if match[2].strip().lower() != value.lower():
                lines[index] = match[1] + value + line[match.end() :]
        if inside and line.strip():
            last = index
    if found:
        return "".join(lines)
    cut = len(lines) if last is None else last + 1
    before = "".join(lines[:cut])
    if before and not before.endswith(("\r", "\n")):
        before += end
    if last is None:
        before += f"{end if before else ''}[{section}]{end}"
    return f"{before}{key}={value}{end}{''.join(lines[cut:])}"


def with_plugin(text: str, name: str) -> str:
    """A .uproject in which the plugin is enabled. Raises `ValueError`."""
    if not isinstance(json.loads(text, strict=False), dict):
        raise ValueError("it does not hold a project")
    root, entry = text.index("{"), {"Name": name, "Enabled": True}
    if not (plugins := _members(text, root).get("plugins")):
        return _appended(text, root, '"Plugins": ', [entry])
    if text[plugins.start] != "[":
        raise ValueError("its Plugins are not a list")
    for item in _items(text, plugins.start):
        members = _members(text, item.start) if text[item.start] == "{" else {}
        if "name" in members and text[members["name"]].lower() == json.dumps(name).lower():
            if not (enabled := members.get("enabled")):
                return _appended(text, item.start, '"Enabled": ', True)
            return f"{text[: enabled.start]}true{text[enabled.stop :]}"
    return _appended(text, plugins.start, "", entry)


def _items(text: str, opening: int) -> Iterator[slice]:
    """Where the values of a valid array lie, or the keys and values of an object."""
    end = opening + 1
    while (gap := _GAP.match(text, end)) and text[gap.end()] not in "]}":
        end = _value_at(text, gap.end())[1]
        yield slice(gap.end(), end)


def _members(text: str, opening: int) -> dict[str, slice]:
    items = list(_items(text, opening))
    return {text[key][1:-1].lower(): value for key, value in zip(items[::2], items[1::2], strict=True)}


def _appended(text: str, opening: int, label: str, value: object) -> str:
    """With one more item in the array or object, indented as the file is."""
    items = list(_items(text, opening))
    step = found[1] if (found := re.search(r"[\r\n]([ \t]+)", text)) else "\t"
    line = re.split(r"[\r\n]", text[:opening])[-1]
    margin = _line_end(text) + line[: len(line) - len(line.lstrip())]
    item = f"\n{label}{json.dumps(value, indent=step)}".replace("\n", margin + step)
    if items:
        return f"{text[: items[-1].stop]},{item}{text[items[-1].stop :]}"
    return text[: opening + 1] + item + margin + text[opening + 1 :].lstrip()
