import json

import pytest


def test_list_names_games_agents_and_configs(hanalab):
    listing = json.loads(hanalab("list", "--json")[1])
    names = {entry["name"] for entries in listing.values() for entry in entries}
    assert names >= {"hanabi", "hanamikoji", "random", "forgetful:AGENT", "hanabi/quick"}
    assert "hanabi/quick" in hanalab("list")[1]


@pytest.mark.parametrize("arguments", [["trian"], ["train"], ["eval", "random", "--games", "many"]])
def test_a_mistake_in_the_arguments_gets_one_message(hanalab, arguments):
    status, out, err = hanalab(*arguments)
    assert (status, out, err.count("hanalab: ")) == (2, "", 1)
