import os

import numba
import numpy as np
import pytest
from numba.core.caching import CacheImpl, NullCache

from game_core.kernels.jit import bind_rules, kernel, source_digest


def test_the_cache_key_follows_imports_and_nothing_else(tmp_path):
    package = tmp_path / "toy_env"
    package.mkdir()
    (package / "rules.py").write_text("from toy_env import (\n    other,\n    state,\n)\n")
    (package / "state.py").write_text("from toy_env.config import LIMIT\n")

    def digest(limit, unrelated):
        (package / "config.py").write_text(f"LIMIT = {limit}\n")
        (package / "render.py").write_text(f"WIDTH = {unrelated}\n")
        return source_digest.__wrapped__(package / "rules.py", tmp_path)

    assert digest(1, 1) == digest(1, 2) != digest(2, 2)


def scale(values, rules):
    values[0] *= rules.factor


def test_a_kernel_works_where_nothing_is_writable(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    compiled, values = kernel(scale), np.ones(1)
    compiled(values, np.array((3,), [("factor", int)])[()])
    assert values[0] == 3
    assert isinstance(compiled._cache, NullCache)


def test_specialized_kernels_keep_their_own_rules():
    compiled, values = kernel(scale), np.ones(1)
    for factor, specialize in [(2, True), (3, True), (5, False)]:
        bind_rules(compiled, np.array((factor,), [("factor", int)])[()], specialize)(values)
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
