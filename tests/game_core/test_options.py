from typing import Literal

import pytest

from game_core import InputError
from game_core.options import Signature
from hanalab.learning import Schedule


def choices(norm: Literal[1, 2] = 2, kind: Literal["Adam", "a", "A"] | None = None): ...


def keywords(function, **values):
    signature = Signature.of(function, ())
    return signature.keywords(signature.options.parse(values))


def test_choices_of_any_type_are_read_from_text_in_any_letter_case():
    assert keywords(choices, norm="1", kind=" ADAM") == {"norm": 1, "kind": "Adam"}
    assert keywords(choices, kind="A") == {"norm": 2, "kind": "A"}
    with pytest.raises(InputError, match="norm: should be 1 or 2, not '3'"):
        keywords(choices, norm="3")


def test_a_schedule_can_be_the_only_option():
    def loss(strength: Schedule): ...

    assert keywords(loss, strength=2) == {"strength": Schedule(start=2, end=2)}
