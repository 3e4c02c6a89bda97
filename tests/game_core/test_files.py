import errno
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from game_core import InputError, files
from game_core.files import read_bytes, whole_file, write_atomically


@pytest.fixture
def path(tmp_path):
    return tmp_path / ("x" * 255)


def test_a_file_past_the_limit_is_refused_by_its_size(path):
    path.write_bytes(b"12345")
    assert read_bytes(path, 5) == b"12345"
    os.truncate(path, 2**40)  # Sparse, and more than a reader could hold.
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes(path, 2**40 - 1)


def test_a_failed_write_names_the_file_and_leaves_the_old_one(path):
    def fill_the_disk():
        with whole_file(path) as file:
            file.write(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")

    path.write_bytes(b"old")
    with pytest.raises(OSError, match=f"No space left on device: '{path}'"):
        fill_the_disk()
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_a_killed_writer_leaves_the_old_file_and_the_next_clears_its_draft(path):
    path.write_bytes(b"old")
    script = (
        "import os, pathlib, sys, game_core.files as files\n"
        "with files.whole_file(pathlib.Path(sys.argv[1])) as file:\n"
        f"    file.write(b'half'); file.flush(); os.kill(os.getpid(), {signal.SIGKILL:d})"
    )
    subprocess.run([sys.executable, "-c", script, path], cwd=Path(__file__).parents[2], check=False)
    assert [file.read_bytes() for file in sorted(path.parent.iterdir())] == [b"half", b"old"]
    write_atomically(path, b"new")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"new"]


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_new_file_has_one_writer(path, hard_links, monkeypatch):
    errors = []

    def unsupported(*_):
        raise OSError(errno.EPERM, "as on FAT")

    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", unsupported)

    def rival():
        try:
            with whole_file(path, replace=False) as file:
                file.write(b"second")
        except InputError as error:
            errors.append(str(error).partition(str(path))[0])

    with whole_file(path, replace=False) as file:
        file.write(b"first")
        (thread := threading.Thread(target=rival)).start()
        thread.join()
    rival()
    assert errors == ["another process is writing ", "another process has written "]
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"first"]


def test_on_windows_a_writer_waits_for_a_reader(path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def held_open(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    with monkeypatch.context() as windows:
        windows.setattr(files.sys, "platform", "win32")
        windows.setattr(Path, "replace", held_open)
        write_atomically(path, b"new")
    assert (path.read_bytes(), refusals) == (b"new", [])


@pytest.mark.parametrize("text", ["~\0ann/run", "runs/\0"])
def test_a_path_with_a_null_character_is_refused(text):
    with pytest.raises(InputError, match="null character"):
        files.user_path(text)
