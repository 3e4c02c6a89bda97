"""What the fuzzers share. They need `pip install atheris`, and are no part of the tests."""

import contextlib
import gc
import os
import re
import sys
import tempfile
from pathlib import Path
from types import FunctionType

import atheris

_OUTSIDE = re.compile(r"(?<![\w-])/|\.\.|~\w")


def names_a_path_outside(text):
    """Reading a device could block, and what else the machine holds is not under test."""
    return _OUTSIDE.search(text)


def fuzz(check, seeds, modules, mutate=None):
    """Run `check` in an empty folder, guided by the coverage of `modules`.

    The command line has the corpus's folder, and then libFuzzer's flags.
    """
    corpus = Path(sys.argv[1]).resolve()
    corpus.mkdir(exist_ok=True)
    # `instrument_imports` would take whole packages, and numba cannot compile such kernels.
    for found in gc.get_objects():
        if type(found) is FunctionType and str(found.__module__).startswith(modules):
            atheris.instrument_func(found)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["HOME"] = folder
        for number, data in enumerate(seeds):
            (corpus / f"seed-{number}").write_bytes(data)
            check(data)  # Compiles the kernels, which the fuzzer would take for a hang.
        flags = [f"-artifact_prefix={corpus}-", *sys.argv[2:]]
        atheris.Setup([sys.argv[0], str(corpus), *flags], check, custom_mutator=mutate)
        atheris.Fuzz()
