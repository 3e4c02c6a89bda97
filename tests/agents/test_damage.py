"""Every kind of file of arrays that hanalab writes, with bytes flipped, zeroed or cut off."""

import re
from pathlib import Path

import numpy as np
import pytest

import agents
import hanalab
from agents import pretrained
from agents.policies import archive
from game_core import InputError

STORED = Path(__file__).parents[1] / "stored"
TRIALS = 150


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    changes = {"budget.steps": 1, "evaluation.every": 1, "evaluation.games": 2, "threads": 1}
    return hanalab.train("toy/matrix", changes, out=tmp_path_factory.mktemp("run"), progress=False)


@pytest.fixture(params=["policy", "checkpoint", "best", "shipped"])
def file(request):
    if request.param == "shipped":
        return pretrained.folder_of("pretrained/hanamikoji") / "policy.safetensors"
    return request.getfixturevalue("run").path / f"{request.param}.safetensors"


def flipped(data, at, random):
    return data[:at] + bytes([data[at] ^ 1 << random.integers(8)]) + data[at + 1 :]


def zeroed(data, at, random):
    end = min(at + 2 ** random.integers(10), len(data))
    return data[:at] + bytes(int(end - at)) + data[end:]


def cut_off(data, at, random):
    return data[:at]


@pytest.mark.parametrize("damage", [flipped, zeroed, cut_off])
def test_a_damaged_file_is_refused_by_name_or_loads_identically(file, damage, tmp_path):
    data, whole, random = file.read_bytes(), archive.read(file), np.random.default_rng(0)
    header_end, path = 8 + int.from_bytes(data[:8], "little"), tmp_path / file.name
    refusals = []
    for end in [header_end, len(data)] * (TRIALS // 2):
        path.write_bytes(damage(data, random.integers(end), random))
        try:
            agents.load(path)
        except InputError as error:
            refusals.append(str(error))
        else:
            np.testing.assert_equal(archive.read(path), whole)
    assert all(re.match(rf"{re.escape(str(path))} (is damaged|has format)", r) for r in refusals)
    assert len(refusals) > TRIALS / 2


def test_a_file_from_before_checksums_still_opens():
    path = STORED / "run-1" / "policy.safetensors"
    assert b"checksum" not in path.read_bytes()
    assert hanalab.evaluate(path, games=2)["games"] == 2
