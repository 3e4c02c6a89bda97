from pathlib import Path

import numpy as np
import pytest

from agents import load, load_team
from agents.bots.uniform import Uniform
from agents.loading import AgentSpec, name_of
from agents.networks import NetworkConfig, make_network
from agents.policies.trained import POLICY_FILE, TrainedPolicy
from experiments.analysis.evaluate import evaluate
from game_core import InputError
from game_core.pairs import parse_pairs
from hanabi_env import Hanabi


class Tunable(Uniform):
    def __init__(self, game, bias: float = 1.0):
        super().__init__(game)
        self.bias = bias


class Unmade(Uniform):
    def __init__(self, game):
        pass


def save_agent(folder, encoding="canonical", **rules):
    """A run folder with an untrained network."""
    network = make_network(Hanabi.create(**rules), encoding, NetworkConfig(width=8))
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(size=shape) for name, shape in network.weight_shapes().items()}
    folder.mkdir(exist_ok=True)
    TrainedPolicy(network, weights).save(folder / POLICY_FILE)
    return folder


def test_bots_play_two_player_hanabi_unless_told():
    assert load("piers").game == Hanabi.create()
    assert load("random", "hanamikoji").game.name == "hanamikoji"
    assert load("PIERS", players="4").game.players == 4


def test_options_follow_commas():
    assert load("hgroup").level == 2
    assert load("hgroup, level = 1").level == 1


def test_a_class_is_constructed_from_the_game():
    policy = load(Uniform, players=3)
    assert (type(policy), policy.game.players) == (Uniform, 3)


def test_an_imported_class_may_be_named_with_options():
    name = f"forgetful:{__name__}:Tunable,rate=0.5,bias=2"
    assert load(name).agent.bias == 2
    assert name_of(AgentSpec.parse(name)) == name
    assert name_of(Tunable) == name_of(load(Tunable)) == f"{__name__}:Tunable"


def test_a_policy_that_is_made_sets_the_rules_for_its_team():
    made = load("piers", players=3)
    first, second = load_team(["iggi", made])
    assert (first.game.players, second) == (3, made)
    with pytest.raises(InputError, match=r"RuleList was made under other rules: players=3"):
        load(made, players=2)


def test_a_trained_agent_sets_the_rules_for_its_team(tmp_path):
    run = save_agent(tmp_path, players=3)
    team = load_team(["iggi", run, f"{run / POLICY_FILE},greedy=false"])
    assert [policy.game.players for policy in team] == [3, 3, 3]
    assert [policy.greedy for policy in team[1:]] == [True, False]


def test_other_rules_are_refused_by_name(tmp_path):
    two, three = save_agent(tmp_path / "two"), save_agent(tmp_path / "three", players=3)
    with pytest.raises(InputError, match=r"three was trained under .*players=3 \(here 2\)"):
        load_team([two, three])
    with pytest.raises(InputError, match=r"two was trained under .*colors=5 \(here 4\)"):
        load(f"forgetful:{two}", colors=4)
    with pytest.raises(InputError, match="two plays hanabi, not hanamikoji"):
        load(two, "hanamikoji")


def test_a_preset_is_not_hidden_by_a_trained_agent_s_rules(tmp_path):
    with pytest.raises(InputError, match=r"colors=5 \(here 2\)"):
        load(save_agent(tmp_path / "full"), preset="small")
    small = save_agent(tmp_path / "small", preset="small", players=3)
    assert load(small, preset="small").game == Hanabi.create(preset="small", players=3)


def test_an_agent_transfers_to_rules_that_its_weights_fit():
    name = "pretrained/hanabi-2p"
    with pytest.raises(InputError, match=f"{name},transfer=true lets it play"):
        load(name, colors=4)
    policy = load(f"{name},transfer=true,greedy=true", colors=4)
    assert policy.game == Hanabi.create(colors=4)
    assert 19 < evaluate([policy], 50)["mean"] <= 20
    with pytest.raises(InputError, match=r"players=2 \(here 3\); it cannot transfer, since the"):
        load(f"{name},transfer=true", players=3)


def test_an_agent_that_may_transfer_follows_one_that_may_not(tmp_path):
    firm, loose = save_agent(tmp_path / "a", scoring="lenient"), save_agent(tmp_path / "b")
    team = load_team([f"forgetful:{loose},transfer=yes", firm])
    assert [policy.game.config.scoring for policy in team] == ["lenient"] * 2


@pytest.mark.parametrize("name", ["lr=0.1,seed=2", "forgetful:piers", "forgetful"])
def test_a_path_that_exists_is_not_taken_apart(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_agent(tmp_path / name)
    assert load(name).greedy
    assert not load(f"{name},greedy=no").greedy


def test_a_wrapped_path_may_have_commas(tmp_path):
    run = save_agent(tmp_path / "a,b")
    assert load(f"forgetful:{run},rate=0.5").agent.greedy


def test_each_option_goes_to_the_wrapper_or_to_its_agent():
    spec = AgentSpec.parse("Forgetful:hgroup,level=1,rate=0.25")
    assert spec == AgentSpec("hgroup", {"level": "1"}, (("forgetful", {"rate": "0.25"}),))
    policy = load(spec)
    assert (policy.rate, policy.agent.level) == (0.25, 1)


def test_wrappers_nest():
    policy = load("forgetful:forgetful:hgroup,rate=0.5")
    assert (policy.rate, policy.agent.rate) == (0.5, 0.1)
    assert evaluate([policy], 20)["lenient_mean"] > 0


@pytest.mark.parametrize("encoding", ["canonical", "cards"])
def test_a_trained_agent_forgets_in_its_own_encoding(encoding, tmp_path):
    run = save_agent(tmp_path, encoding, max_life_tokens=20)
    names = run, f"forgetful:{run},rate=0", f"forgetful:{run},rate=1"
    plain, never, always = (evaluate(load_team([name, "outer"]), 50) for name in names)
    assert plain == never != always


@pytest.mark.parametrize(
    ("agent", "game", "message"),
    [
        ("pierz", None, "unknown agent 'pierz'; did you mean 'piers'"),
        ("", None, "unknown agent ''"),
        ("x" * 5000, None, "unknown agent"),
        ("runs/missing", None, "no run folder or checkpoint at runs/missing"),
        ("~nobody-at-all/run", None, "no run folder or checkpoint"),
        ("piers", "chess", "unknown game 'chess'"),
        ("piers", "hanamikoji", "piers plays hanabi, not hanamikoji"),
        ("piers,level=1", None, "unknown key 'piers.level'"),
        ("hgroup,level=3", None, "hgroup.level: should be less than or equal to 2"),
        ("hgroup,level", None, "expected key=value, not 'level'"),
        ("hgroup,level=1,level=2", None, "level is given twice"),
        ("forgetful", None, "forgetful needs an agent to wrap"),
        ("forgetful:" * 9 + "piers", None, "at most 8 wrappers"),
        ("pretrained/hanabi-2p,transfr=1", None, "did you mean 'transfer'"),
        ("forgetful:", None, "unknown agent ''"),
        ("forgetfull:piers", None, "unknown wrapper 'forgetfull'; did you mean 'forgetful'"),
        ("forgetful:piers,rate=2", None, "forgetful.rate: should be less than or equal to 1"),
        ("forgetful:piers,rate=nan", None, "forgetful.rate"),
        ("forgetful:random", "hanamikoji", "forgetful plays hanabi, not hanamikoji"),
        ("this:Policy", None, "this:Policy is not a policy that has been imported"),
        ("os:system", None, "os:system is not a policy that has been imported"),
        (3, None, "an agent is a name, a path, a Policy or its class, not 3"),
        (AgentSpec(Tunable, {"bias": "high"}), None, "Tunable.bias: should be a valid number"),
        (Unmade, None, r"Unmade has no game: its __init__ must call super\(\)"),
        (AgentSpec(Uniform, {"depth": "2"}), None, "Uniform takes no options, not depth"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_name_says_what_is_wrong(agent, game, message):
    with pytest.raises(InputError, match=message):
        load(agent, game)


def test_a_value_may_hold_an_equals_sign():
    assert parse_pairs(["a = b=c", "d="]) == {"a": "b=c", "d": ""}


@pytest.mark.parametrize("name", ["random", "Piers", "search", "search:piers", "program:true"])
def test_a_path_is_never_a_bot(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no run folder"):
        load(Path(name))
    save_agent(tmp_path / name)
    assert isinstance(load(Path(name)), TrainedPolicy)
    assert isinstance(load(name_of(Path(name))), TrainedPolicy)
