"""Which move a language model's reply names. In any doubt, the reply is refused.

A reply ends with its answer. That is either marked (by JSON, `\\boxed{}`, tags or a label such as
"Move:"), or else it is the whole of the last line. All the answers in a reply must agree.
"""

import json
import re
import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from game_core.adapters.base import as_action
from game_core.errors import InputError
from game_core.game import Game

MAX_LENGTH = 1_000_000

_KEY = r"(?:(?:final|best|chosen)[ _]?)?(?:move|action|answer)(?:[ _]?(?:id|number))?"
_THOUGHT = "think|thinking|thought|reasoning|scratchpad"
_THOUGHT_START = re.compile(rf"<(?:{_THOUGHT})>", re.I)
_THOUGHT_END = re.compile(rf"</(?:{_THOUGHT})>", re.I)
_JSON_START = re.compile(r'\{\s*"')
_TAGGED = re.compile(rf"<(?P<tag>{_KEY})>(?P<inside>.{{0,500}}?)</(?P=tag)>", re.I | re.S)
_BOXED = re.compile(r"\\boxed\s?\{(?P<inside>(?:[^{}]|\{[^{}]{0,99}\}){0,99})\}")
_LABELLED = re.compile(rf"\b{_KEY}[*_ ]{{0,4}}(?::|=|is\b)(?P<inside>[^\n]{{1,99}})$", re.I | re.M)
_MARKUP = re.compile(rf"</?(?:{_KEY})>|```\w*|\\(?:text\w*|math\w+|boxed)", re.I)
_OPENERS = ("{", "}"), ("<answer>", "</answer>"), ("<move>", "</move>"), ("<action>", "</action>")

_WORD = re.compile(r"-?\b\d+\b|[^\W_]+|[?%~≠<]|[>\u2212\u2013](?=\d)")
_CLAUSE_END = re.compile(r"[.;!?\n]\s|\n")
_LEAD_IN = frozenset(
    {"the", "my", "final", "best", "chosen", "move", "action", "answer", "choice", "decision"}
    | {"number", "id", "is", "i", "ll", "will", "choose", "pick", "select", "so", "therefore"}
    | {"thus", "here"}
)
_DOUBT = re.compile(
    r"n['\u2019]t\b|\b(?:not?|never|or|if|than|instead|avoid\w*|reject\w*|wors[et]|bad|wrong"
    r"|illegal|example|second|other|alternative\w*|last|previous|next|partner|opponent|their"
    r"|confiden\w+|risk\w*|probabilit\w+|chance|score)\b",
    re.I,
)
_POSTSCRIPT = re.compile(r"\W*(?:reason|reasoning|explanation|rationale|confidence)\W*:", re.I)
_SECOND_THOUGHT = re.compile(r"\b(?:wait|actually|instead|rather|correction|move \d)", re.I)
_SHORT_LABEL, _LONGEST_ANSWER = 4, 30  # In words.


class _Answer(NamedTuple):
    start: int
    end: int
    action: int


class ReplyReader:
    """Reads the replies for one game. Whether a move is legal is not its concern."""

    def __init__(self, game: Game) -> None:
        self._ids = {_words(game.action_name(i)): i for i in range(game.actions.size)}

    def read(self, reply: Any) -> int:
        """The action id that a reply names, or else an InputError that says why it names none."""
        if reply is None:
            raise InputError("there was no reply")
        if not isinstance(reply, str):
            return as_action(reply)
        if len(reply) > MAX_LENGTH:
            raise InputError(f"the reply has more than {MAX_LENGTH:,} characters")
        text = _THOUGHT_END.split("\n".join(reply.splitlines()))[-1]
        prose, answers = self._marked_answers(text)
        if _THOUGHT_START.search(prose) or any(
            prose.count(a) > prose.count(b) for a, b in _OPENERS
        ):
            raise InputError("the reply breaks off")
        last = max(answers, key=lambda answer: answer.end, default=None)
        ending, named = prose[last.end :] if last else prose, {a.action for a in answers}
        if (bare := self._last_line(ending)) is not None:
            named.add(bare)
        elif last is None or not _may_follow(ending):
            line = next((line for line in reversed(text.splitlines()) if _words(line)), "")
            raise InputError(f"the reply's last line, {reprlib.repr(line)}, does not name one move")
        elif _DOUBT.search(clause := _CLAUSE_END.split(prose[: last.start].rstrip(" \n:"))[-1]):
            raise InputError(f"the reply's move is in doubt after {reprlib.repr(clause)}")
        if len(named) > 1:
            raise InputError(f"the reply names several moves: {reprlib.repr(sorted(named))}")
        return named.pop()

    def _marked_answers(self, text: str) -> tuple[str, list[_Answer]]:
        """The text with its JSON objects and marked answers blanked out, and those answers."""
        answers, letters = [], list(text)
        for start, end, pairs in _json_objects(text):
            values = [value for key, value in pairs if re.fullmatch(_KEY, key, re.I)]
            answers += [_Answer(start, end, self._require_move(value)) for value in values]
            letters[start:end] = (" " if values else "x") * (end - start)
        for pattern in _BOXED, _TAGGED, _LABELLED:
            for match in pattern.finditer("".join(letters)):
                inside, (start, end) = match["inside"], match.span()
                if pattern is _LABELLED and self._move_in(inside) is None:
                    continue  # Reasoning has such labels too.
                if _words(inside):  # Or else it held an answer that is blanked out already.
                    answers.append(_Answer(start, end, self._require_move(inside)))
                letters[start:end] = " " * (end - start)
        return "".join(letters), answers

    def _last_line(self, text: str) -> int | None:
        """The move on the last line, unless that line ends a list or is the value of a label."""
        *_, before, line = "", "", *(line for line in text.splitlines() if _words(line))
        move = self._move_in(line)
        if self._move_in(before) not in (None, move):
            return None
        if before.startswith(("#", "**")) or re.search(r"[:=][\W_]{0,9}$", before):
            label = _CLAUSE_END.split(before.rstrip())[-1]
            words = _words(label).split()
            is_foreign = len(words) <= _SHORT_LABEL and not _LEAD_IN.issuperset(words)
            if self._move_in(label) != move and (is_foreign or _DOUBT.search(label)):
                return None
        return move

    def _move_in(self, text: str) -> int | None:
        """The move of a text that is a number, a move's words, or both, after any lead-in."""
        words, named = _words(text).split(), set()
        while words and " ".join(words) not in self._ids and words[0] in _LEAD_IN:
            del words[0]
            if len(words) > _LONGEST_ANSWER:
                return None
        if " ".join(words) in self._ids:
            return self._ids[" ".join(words)]
        if words and words[0].isdecimal() and len(words[0]) < 10:
            named.add(int(words.pop(0)))
        if words:
            named.add(self._ids.get(" ".join(words), -1))
        return named.pop() if len(named) == 1 and -1 not in named else None

    def _require_move(self, value: object) -> int:
        move = self._move_in(str(value)) if isinstance(value, str | int) else None
        if move is None:
            raise InputError(f"the reply's answer, {reprlib.repr(value)}, does not name one move")
        return move


def _json_objects(text: str) -> Iterator[tuple[int, int, list[tuple[str, Any]]]]:
    """Each outermost object's start, end and pairs. A key that comes twice has two pairs."""
    decoder, position = json.JSONDecoder(object_pairs_hook=list, strict=False), 0
    while match := _JSON_START.search(text, position):
        try:
            pairs, position = decoder.raw_decode(text, match.start())
        except (RecursionError, ValueError):
            raise InputError("the reply has JSON that breaks off or is malformed") from None
        yield match.start(), position, pairs


def _may_follow(ending: str) -> bool:
    """Whether text after a marked answer leaves it standing: none, or a labelled explanation."""
    return not _words(ending) or bool(
        _POSTSCRIPT.match(_MARKUP.sub("", ending)) and not _SECOND_THOUGHT.search(ending)
    )


def _words(text: str) -> str:
    """Text without its letter case, markup and punctuation, but for signs that change a number."""
    return " ".join(_WORD.findall(_MARKUP.sub(" ", text).lower()))
