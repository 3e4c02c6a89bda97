import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.outside.replies import MAX_LENGTH, ReplyReader
from game_core import InputError
from hanabi_env import Hanabi
from hanamikoji_env.game import Hanamikoji

read = ReplyReader(Hanabi.create()).read

SIX = [
    *(6, np.int64(6), "6", " **6**.", "`6`", "$6$", "6: play slot 1", "Play slot 1.", "Move 6"),
    "Slot 2 is risky.\r\n\r\n6\n",
    "```\n6\n```",
    "```text\n6\n```",
    *("Move: 6", "**Final answer:** 6", "The answer is 6.", "I choose move 6.", "action = 6"),
    "It is not safe to discard. Therefore, my move is: 6",
    "Answer:\n6",
    "## Final answer\n6",
    "Move 5:\nrisky\nMove 6:\nsafe\n\n6",
    "5: play slot 0 is risky\n6: play slot 1 is safe\n\nSo I pick:\n6",
    "Given the hint that came before, playing the new card is best:\n\n6",
    "Move: 6\nConfidence:\n8",
    "Move: 6\nReason: slot 1 holds a 1, and 5 would not fit.",
    *('{"move": 6}', '{"Action": "6"}', '{"move": "play slot 1"}', "{'move': 6}"),
    '{"move": 6, "reason": "safe"}',
    '{\n "move": 6,\n "rejected": [\n  5,\n  7\n ]\n}',
    '{"rejected": {"move": 5}, "reason": "Move: 7 }", "action_id": 6}',
    'Here is my choice:\n```json\n{"move": 6}\n```',
    *(r"\boxed{6}", r"So the answer is $\boxed{6}$.", r"\boxed{\text{play slot 1}}"),
    "The answer is:\n\\[\n\\boxed{6}\n\\]",
    *("<answer>6</answer>", "<move>\n6\n</move>", r"<answer>\boxed{6}</answer>"),
    '<answer>{"move": 6}</answer>',
    "<answer>Move: 6</answer>",
    *("<think>it fits</think>6", "<think>Move: 5\nNo.</think>\n\n6", "5?\n</think>\n6"),
    r"<reasoning>\boxed{5} is {bad</reasoning><answer>6</answer>",
]
REFUSED = [
    *("", "-6", "\u22126", "6.5", "6 or 7", "6?", "6%", "~~6~~", "8/10", "<6", "9" * 5000),
    *(None, 6.0, True, {"move": 6}, "5: play slot 1", "play slot 9", "play 1"),
    *("do not play slot 1", "The answer is not 6.", "I would never choose move 6"),
    *("5\n6", "- 5\n- 6", "5: play slot 0\n6: play slot 1", "Move: 5\n6", "Move: 5\nMove: 6"),
    "I would play my second card.\nConfidence:\n8",
    "Play slot 1\n## Confidence\n8",
    "Play slot 1\nMy confidence in this move, out of ten, is:\n8",
    "Move to avoid:\n5",
    "Worst move: 5",
    "Let me think. Their last move: 5",
    "Hint tokens left:\n6",
    "6\nNo, wait, a hint is safer.",
    "<answer>6</answer> Actually, 7 is better.",
    "Move: 6\nReason: it is safe. Wait, take 7.",
    *(r"\boxed{5} or \boxed{6}", r"5 or \boxed{6}", r"Do not play \boxed{6}", r"\boxed{5, 6}"),
    *('{"move": 5, "move": 6}', '{"move": 5, "action": 6}', '{"move": [6]}', '{"move": true}'),
    *('{"move": 6.5}', '{"slot": 1}', '{"action": "play", "slot": 1}', '{"rejected":\n5\n}'),
    '[{"move": 5}, {"move": 6}]',
    "{'rejected': [\n5\n]}",
    *('{"move": 1', r"\boxed{1", "<answer>1", "<think>perhaps\n6", "<think>6</think>"),
    *('{"a":' * 5000, "{" * 20_000, "move " * 20_000, "<move>" * 5000, " " * MAX_LENGTH + "6"),
]


@pytest.mark.parametrize("reply", SIX, ids=lambda reply: repr(reply)[:40])
def test_a_reply_that_names_one_move_is_read(reply):
    assert read(reply) == 6


@pytest.mark.parametrize("reply", REFUSED, ids=lambda reply: repr(reply)[:40])
def test_any_other_reply_is_refused(reply):
    with pytest.raises(InputError):
        read(reply)


@pytest.mark.parametrize("game", [Hanabi.create(players=5), Hanamikoji.create()], ids=repr)
def test_every_move_is_read_as_the_prompt_lists_it(game):
    reader = ReplyReader(game)
    for action in range(game.actions.size):
        name = game.action_name(action)
        assert {reader.read(form) for form in (name, f"{action}: {name}", f"{action}")} == {action}


@settings(max_examples=300)
@given(
    before=st.lists(st.sampled_from(["Slot 3 is a 5.", "7", "Move: 4", "Tokens:", "- 2", ""])),
    answer=st.sampled_from(['{"move": 12}', r"\boxed{12}", "<answer>12</answer>", "Move: 12"]),
    after=st.lists(st.sampled_from(["Confidence:", "8", "Rejected: 5", "Thanks!", "[3]", ""])),
)
def test_no_other_lines_turn_an_answer_into_another_move(before, answer, after):
    try:
        action = read("\n".join([*before, answer, *after]))
    except InputError:
        action = 12
    assert action == 12
