import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pytest
from cyclopts import App

from experiments.cli import _COMMANDS, app
from experiments.cli.commands import command_for
from experiments.training.progress import ProgressBar, counting


def test_list_names_games_agents_and_configs(hanalab):
    listing = json.loads(hanalab("list", "--json")[1])
    names = {entry["name"] for entries in listing.values() for entry in entries}
    assert names >= {"hanabi", "hanamikoji", "random", "forgetful:AGENT", "hanabi/quick"}
    assert "hanabi/quick" in hanalab("list")[1]


@pytest.mark.parametrize("arguments", [["trian"], ["train"], ["eval", "random", "--games", "many"]])
def test_a_mistake_in_the_arguments_gets_one_message(hanalab, arguments):
    status, out, err = hanalab(*arguments)
    assert (status, out, err.count("hanalab: ")) == (2, "", 1)


@pytest.mark.parametrize("name", _COMMANDS)
def test_every_argument_and_flag_has_help(name):
    arguments = app[name].assemble_argument_collection(parse_docstring=True)
    assert [x.name for x in arguments if x.show and not x.parameter.help] == []


def test_a_command_has_the_parameters_of_its_function(capsys):
    def function(
        agent: str,
        files: str | Sequence[str],
        games: int = 7,
        *,
        rules: Mapping[str, Any] | None = None,
        player: str | Sequence[str] = (),
        browser: bool = True,
        progress: Callable[[str], None],
    ):
        progress("halfway")
        return [agent, files, games, rules, player, browser]

    command = App(result_action="return_value")
    command.default(command_for(function, print, progress=ProgressBar.say))
    command("a b c --rule k=v --player x --player y --no-browser --json")
    out, err = capsys.readouterr()
    assert (json.loads(out), err) == (
        ["a", ["b", "c"], 7, {"k": "v"}, ["x", "y"], False],
        "halfway\n",
    )
    command("a --games 3")
    assert capsys.readouterr().out == "['a', [], 3, None, (), True]\n"


def test_a_log_gets_a_line_for_each_tenth_of_a_training_and_none_for_brief_work(capsys):
    with ProgressBar() as bar:
        for update in range(1, 101):
            bar.training(update / 100, 64 * update, {"game/score": 2.0})
        counting("games")(bar, 5, 10)
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[-1]) == (10, "100% 6,400 steps, score 2.00")
