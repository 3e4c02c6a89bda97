"""From a file's bytes to the entries of each game in it, however the games are laid out."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import rapidjson
import safetensors.numpy

from game_core.errors import InputError
from game_core.records.text import Fields, shown

LINK = re.compile(rb"https?://\S+", re.IGNORECASE)

Found = Iterator[tuple[int, Fields | InputError]]
"""Each game of a file, or what is wrong with it, after the line on which it starts."""

_JSONC = rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS
_FAULT = re.compile(r"at offset (\d+): (.*?)[.!]?$")
_ANOTHER_VALUE = "The document root must not be followed by other values"
_CHUNK = 4096

# A JSONC reader takes one value. What stands between values is left to us, in order to count lines.
_GAP = re.compile(rb"(?:[\s,]+|//.*|/\*(?s:.*?)\*/)*+")
_BRACKET = re.compile(rb"\[(?!\[)|\]")
_REST_OF_LINE = re.compile(rb".*")
_GAME_ON_A_LINE = re.compile(
    rb'^[ \t]*(?:https?://|\{(?=.*"(?:actions|rounds)").*\}[ \t,]*$)', re.MULTILINE | re.IGNORECASE
)


def games_in_text(data: bytes) -> Found:
    """Games in JSON with comments, or links to games: one after another, or in an array.

    Where they take a line each, a broken line spoils no other.
    """
    for line, source in _split(_as_utf8(data)):
        try:
            yield line, _decode(source, line)
        except InputError as error:
            yield line, error


def games_in_arrays(data: bytes, limit: int) -> Found:
    """Games in safetensors, each a row of every array. They all share any scalar."""
    try:
        arrays = safetensors.numpy.load(data)
    except (KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(f"is not a safetensors file of games: {error}") from None
    if "actions" not in arrays:
        raise InputError('has no array "actions": it holds no games, but perhaps an agent')
    counts = {len(array) for array in arrays.values() if array.ndim}
    if len(counts) != 1 or not all(array.size for array in arrays.values()):
        raise InputError("must have a row for each game in all its arrays")
    if (count := counts.pop()) > limit:
        raise InputError(f"holds {count:,} games, more than the limit of {limit:,}")
    for row in range(count):
        entries = {key: (x[row] if x.ndim else x).tolist() for key, x in arrays.items()}
        yield row + 1, Fields(entries, "a game")


def _as_utf8(data: bytes) -> bytes:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if b"\0" in data:
            raise InputError("is a binary file; games come as JSON or .safetensors") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"is not UTF-8 text in line {line}; save the file as UTF-8") from None
    # RapidJSON would take a NUL for the end of the file, and pass over the games after it.
    return text.encode().replace(b"\r\n", b"\n").translate(bytes.maketrans(b"\r\0", b"\n\1"))


def _split(data: bytes) -> Iterator[tuple[int, bytes]]:
    stream, by_line = io.BytesIO(data), _GAME_ON_A_LINE.search(data)
    line, start, end, in_array, broken = 1, 0, 0, False, False
    while (gap := _GAP.match(data, end)) and gap.end() < len(data):
        line += data.count(b"\n", start, gap.end())
        start = gap.end()
        if bracket := _BRACKET.match(data, start):
            end, in_array = bracket.end(), bracket[0] == b"["
            continue
        link = LINK.match(data, start)
        if not (end := link.end() if link else _end_of_value(stream, start)):
            rest = by_line and _REST_OF_LINE.match(data, start)
            end, broken = rest.end() if rest else len(data), True
        yield line, data[start:end].rstrip(b" \t\n,")
    if in_array and not broken:
        yield line, b"["  # The file was cut off between two games.


def _end_of_value(stream: io.BytesIO, start: int) -> int:
    """Where the value at `start` and the comments after it end; 0 if it is broken."""
    stream.seek(start)
    try:
        rapidjson.load(stream, parse_mode=_JSONC, chunk_size=_CHUNK)
    except (RecursionError, ValueError) as error:
        offset, problem = _fault(error)
        return start + offset if problem == _ANOTHER_VALUE else 0
    return stream.tell()


def _decode(source: bytes, line: int) -> Fields:
    if LINK.match(source):
        return Fields({"link": source.decode()}, "a game")
    try:
        return Fields(_parsed(source), "a game")
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1}, " if b"\n" in source else ""
        problem = error.msg.removesuffix(" at")
        raise InputError(f"not valid JSON: {problem} at {where}column {error.colno}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("not a game: its JSON is too deep, or has too long a number") from None


def _parsed(source: bytes) -> Any:
    """Plain JSON goes to Python's reader, which unlike RapidJSON takes half a surrogate pair."""
    text = source.decode()
    try:
        return json.loads(text, object_pairs_hook=_fold_keys)
    except json.JSONDecodeError as plain:
        try:
            return _CommentedJson(parse_mode=_JSONC)(text)
        except rapidjson.JSONDecodeError as error:
            offset, problem = _fault(error)
            position = len(source[:offset].decode(errors="ignore"))
            further = json.JSONDecodeError(problem, text, position)
            raise (further if text.startswith("/", plain.pos) else plain) from None


class _CommentedJson(rapidjson.Decoder):
    def start_object(self) -> list[tuple[str, Any]]:
        return []  # Gathers pairs, so that a repeated key shows.

    def end_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return _fold_keys(pairs)


def _fault(error: Exception) -> tuple[int, str]:
    """The byte at which RapidJSON stopped, and why. It tells them only in its message."""
    match = _FAULT.search(str(error))
    return (int(match[1]), match[2]) if match else (0, str(error))


def _fold_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = {key.strip().lower(): value for key, value in pairs}
    if len(values) < len(pairs):
        [(repeated, _)] = Counter(key.strip().lower() for key, _ in pairs).most_common(1)
        raise InputError(f"the key {shown(repeated)} is given twice")
    return values
