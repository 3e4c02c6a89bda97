"""Cut short each command that writes, and check that every file is still whole.

    python -m tests.experiments.cli.mishaps kill FOLDER [COMMAND...]
    unshare -rm sh -c 'mount -t tmpfs -o size=16m none FOLDER && python -m ... fill FOLDER'

`kill` sends SIGKILL at the first change to a file, then at the second, and so on. `fill` leaves
ever more room on the file system of FOLDER, which must be a small one of its own. Each trial is a
fork of this process, and so pays nothing for imports.
"""

import contextlib
import io
import itertools
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import yaml
from PIL import Image

from agents import pretrained
from agents.policies import archive
from experiments.cli import main

BRIEF = "threads=1 evaluation.games=4 evaluation.every=1 evaluation.selection_games=4"
SWEEP = "config: toy/matrix\nseeds: 1\nset: {budget.steps: 1, evaluation.games: 4}"
PAGES = "--html page.html --csv table.csv --latex table.tex"
PLAY = "play piers --terminal --name Ann --seed 1"
SETUP = (
    f"train toy/matrix {BRIEF} budget.steps=1 --out run",
    "ship run mine --cpu-hours 1",
    "eval iggi --games 2 --record old.jsonl",
    f"crossplay iggi --games 2 {PAGES}",
    "sweep sweep.yaml --workers 1 --out sweep",
    PLAY,
)
COMMANDS = {
    "train": f"train toy/matrix {BRIEF} budget.steps=3000 --out run --resume",
    "sweep": "sweep sweep.yaml --workers 1 --out sweep --seeds 2 --html page.html",
    "ship": "ship run mine --cpu-hours 2 --replace",
    "eval": "eval piers --games 20 --record new.jsonl --latex table.tex",
    "crossplay": f"crossplay piers --games 2 {PAGES}",
    "conventions": f"conventions old.jsonl {PAGES}",
    "replay": "replay old.jsonl --html page.html",
    "play": PLAY,
}
ENDINGS = {".html": b"</html>", ".tex": rb"\end{table}", ".csv": b'."', ".md": b"."}
CHANGES = "os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir", "shutil.rmtree"


def run(command):
    """The exit status and the error output."""
    sys.stdin, errors = io.StringIO("play 1\nquit\n"), io.StringIO()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(errors):
        try:
            main(command.split())
        except SystemExit as stop:
            return stop.code, errors.getvalue()
    return 0, errors.getvalue()


def is_killed(command, change):
    """Run in a fork that dies at the given change, counted from 0, if it makes that many."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    count, is_open = itertools.count(), False

    def audit(event, arguments):
        nonlocal is_open
        if event == "open" or event in CHANGES:
            writes = event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (writes or is_open) and next(count) == change:
                os.kill(os.getpid(), signal.SIGKILL)
            is_open = event == "open" and writes

    sys.addaudithook(audit)
    try:
        os._exit(run(command)[0])
    finally:
        os._exit(70)


def visible_files():
    paths = (path for path in Path().rglob("*") if path.is_file())
    return {path for path in paths if not any(part.startswith(".") for part in path.parts)}


def require_whole(before):
    # A run that has gone on has no final evaluation, and an agent may have been set aside.
    lost = {path for path in before - visible_files() if path.parts[0] != "shipped"}
    assert lost <= {Path("run/evaluation.json")}, lost
    assert len(list(pretrained.folder_of("pretrained/mine").iterdir())) == 4
    for path in visible_files():
        data = path.read_bytes()
        match path.suffix:
            case ".safetensors":
                archive.read(path)
            case ".json":
                json.loads(data)
            case ".yaml":
                assert "off_belief" in (keys := yaml.safe_load(data)) or "set" in keys, path
            case ".png":
                Image.open(path).verify()
            case ".jsonl" if path.name != "metrics.jsonl":  # A log may end within a line.
                assert run(f"replay {path}")[0] == 0, path
            case suffix if suffix in ENDINGS:
                assert data.rstrip().endswith(ENDINGS[suffix]), path


def kill(command, trial):
    return is_killed(command, trial)


def fill(command, trial):
    filler, room = Path("../filler"), 4096 * int(1.6**trial - 1)
    filler.write_bytes(bytes(shutil.disk_usage(".").free - room))
    status, errors = run(command)
    filler.unlink()
    is_full = "No space left on device" in errors
    assert is_full or not status, errors
    assert not list(Path().rglob("*.partial"))
    return is_full


def try_all(mishap, folder, names):
    original, copy = folder / "original", folder / "copy"
    original.mkdir()
    os.chdir(original)
    pretrained.FOLDER = Path("shipped")
    Path("sweep.yaml").write_text(SWEEP)
    for command in SETUP:
        assert (ended := run(command))[0] == 0, ended
    before = visible_files()
    for name in names:
        for trial in itertools.count():
            os.chdir(folder)
            shutil.rmtree(copy, ignore_errors=True)
            os.chdir(shutil.copytree(original, copy))
            has_failed = mishap(COMMANDS[name], trial)
            require_whole(before)
            if not has_failed:
                break
            Path("new.jsonl").unlink(missing_ok=True)  # A finished record is never replaced.
            assert (ended := run(COMMANDS[name]))[0] == 0, (name, trial, ended)
            require_whole(before)
        assert trial > 0
        print(f"{name}: whole after {trial} failures", flush=True)


if __name__ == "__main__":
    how, where, *chosen = sys.argv[1:]
    try_all({"kill": kill, "fill": fill}[how], Path(where).resolve(), chosen or COMMANDS)
