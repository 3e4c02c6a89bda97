import importlib
import os
import sys

import numba
import numpy as np
import pytest
from numba.core.caching import CacheImpl, IndexDataCacheFile

from game_core.kernels.jit import kernel
from game_core.kernels.per_game import per_game

OUTSIDE = {
    "outside_rules": (
        "from game_core.kernels.jit import kernel\n"
        "import outside_helpers\n"
        "@kernel\n"
        "def score(out):\n"
        "    out[0] = later()\n"
        "@kernel\n"
        "def later():\n"
        "    return outside_helpers.bonus()\n"
    ),
    "outside_helpers": (
        "from game_core.kernels.jit import inline\n"
        "from outside_tables import POINTS\n"
        "@inline\n"
        "def bonus():\n"
        "    return POINTS[1] {operator} 1\n"
    ),
    "outside_tables": "import numpy\nPOINTS = numpy.array([0, {points}])\nUNUSED = {unused}\n",
}


def test_a_kernel_follows_its_helpers_and_constants_in_any_module(tmp_path, monkeypatch):
    def run(operator="+", points=10, unused=0):
        for name, source in OUTSIDE.items():
            text = source.format(operator=operator, points=points, unused=unused)
            file = tmp_path / f"{name}.py"
            if not file.exists() or file.read_text() != text:  # Numba 0.61 goes by a file's time.
                file.write_text(text)
            monkeypatch.delitem(sys.modules, name, raising=False)
        score, out = importlib.import_module("outside_rules").score, np.zeros(1)
        score(out)
        return out[0], "loaded" if score.stats.cache_hits else "compiled"

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert run() == (11, "compiled")
    assert run(unused=1) == (11, "loaded")
    assert run(points=20) == (21, "compiled")
    assert run(operator="-") == (9, "compiled")


def scale(values, rules):
    values[0] *= rules.factor


def test_a_kernel_works_where_nothing_is_writable(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    compiled, values = kernel(scale), np.ones(1)
    compiled(values, np.array((3,), [("factor", int)])[()])
    assert values[0] == 3
    assert compiled.stats.cache_path is None


def test_a_kernel_works_on_a_full_disk(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(IndexDataCacheFile, "save", refuse)
    values = np.ones(1)
    kernel(scale)(values, np.array((3,), [("factor", int)])[()])
    assert values[0] == 3


def test_each_signature_has_its_own_index(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    compiled = kernel(scale)
    for dtype in (np.float32, np.float64):
        compiled(np.ones(1, dtype), np.array((3,), [("factor", int)])[()])
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


def test_specialized_kernels_keep_their_own_rules():
    @per_game
    def compiled(i, values, rules):
        values[i] *= rules.factor

    values = np.ones(1)
    for factor, specialize in [(2, True), (3, True), (5, False)]:
        compiled.bind(np.array((factor,), [("factor", int)])[()], specialize)(values)
    assert values[0] == 30


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_that_was_cut_short_is_replaced(suffix, tmp_path, monkeypatch):
    def hits():
        compiled, values = kernel(scale), np.ones(1)
        compiled(values, np.array((3,), [("factor", int)])[()])
        assert values[0] == 3
        return sum(compiled.stats.cache_hits.values())

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert (hits(), hits()) == (0, 1)
    os.truncate(next(tmp_path.rglob(f"*.{suffix}")), 20)
    assert (hits(), hits()) == (0, 1)
