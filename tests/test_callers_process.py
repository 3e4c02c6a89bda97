"""What hanalab does to the process, and the folder, that it is used from."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}


def python(folder, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)


@pytest.mark.parametrize("file", ["agents/__init__.py", "experiments/__init__.py", "agents.py"])
def test_a_users_module_that_hides_ours_is_named(file, tmp_path):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    culprit = tmp_path / Path(file).parts[0]
    error = python(tmp_path, "-c", "import hanalab").stderr
    assert f"ImportError: {culprit} hides hanalab's own package" in error


KEPT = """
import numpy as np, psutil, hanalab

hanalab.evaluate("pretrained/hanabi-2p", games=2)
before = psutil.Process().memory_info().rss
arrays = [np.ones(8 << 20, np.uint8) for _ in range(7)]
del arrays
print((psutil.Process().memory_info().rss - before) >> 20)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators keep memory anyway")
def test_after_an_evaluation_freed_memory_goes_back_to_the_system(tmp_path):
    (tmp_path / "experiments").mkdir()  # A plain folder hides nothing.
    assert int(python(tmp_path, "-c", KEPT).stdout) < 8


NOISY = """
import atexit, os, subprocess, sys

print("from Python")
print("past sys.stdout", file=sys.__stdout__)
os.write(1, b"from C")
subprocess.run([sys.executable, "-c", "print('from a child')"])
atexit.register(print, "at exit")
"""


def test_json_stays_one_value_whatever_a_plugin_prints(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    result = python(tmp_path, "-m", "experiments", "list", "--plugin", "noisy.py", "--json")
    assert "agents" in json.loads(result.stdout)
    for words in "from Python", "past sys.stdout", "from C", "from a child", "at exit":
        assert words in result.stderr
