"""Each `paper` size against its authors' settings."""

import operator

import pytest

from experiments.studies.files import read_study
from experiments.studies.runs import planned_runs
from experiments.training.config import Config

SAD, OFF_BELIEF = "facebookresearch/hanabi_SAD", "facebookresearch/off-belief-learning"
SEATS = 2  # The authors' sizes count a game once for each seat.

# The flags that the scripts of both repositories set alike,
SCRIPT = {
    "optimizer.learning_rate": 6.25e-5,  # --lr
    "optimizer.epsilon": 1.5e-5,  # --eps
    "optimizer.max_gradient_norm": 5,  # --grad_clip
    "network.width": 512,  # --rnn_hid_dim
    "r2d2.gamma": 0.999,
    "r2d2.epsilon": 0.1,  # --act_base_eps
    "r2d2.epsilon_spread": 7,  # --act_eps_alpha
    "r2d2.batch_size": 128 / SEATS,
    "r2d2.learning_starts": 10_000 / SEATS,  # --burn_in_frames
}
# and those that they leave to their defaults, or to torch's.
DEFAULTS = {
    "network.lstm_layers": 2,
    "optimizer.beta2": 0.999,
    "optimizer.muon": False,
    "optimizer.schedule": 1,
    "r2d2.bomb_cost": 1,  # --train_bomb 0: such a game scores 0.
    "r2d2.eta": 0.9,
    "r2d2.max_moves": 80,  # --max_len
    "r2d2.target_period": 2500,  # --num_update_between_sync
    "r2d2.gradient_steps": 10,  # --actor_sync_freq
}
PRIORITIES = {"r2d2.alpha": 0.9, "r2d2.beta": 0.6}  # --priority_exponent, --priority_weight
SAD_SCRIPT = SCRIPT | PRIORITIES | {"r2d2.capacity": 131_072 / SEATS, "r2d2.n_step": 3}
SAD_CODE = {
    f"{SAD}: pyhanabi/selfplay.py": DEFAULTS,
    f"{SAD}: pyhanabi/r2d2.py": {"network.kind": "lstm"},
    "hengyuan-hu/hanabi-learning-environment: canonical_encoders.cc": {"encoding": "canonical_v0"},
}
AUTHORS = {
    "sad": SAD_CODE | {f"{SAD}: pyhanabi/tools/sad_2player.sh": SAD_SCRIPT},
    "other-play": SAD_CODE | {f"{SAD}: pyhanabi/tools/op_2player.sh": SAD_SCRIPT | {"r2d2.vdn": 1}},
    "off-belief": {
        f"{OFF_BELIEF}: pyhanabi/scripts/obl1.sh": SCRIPT
        | {"r2d2.capacity": 100_000 / SEATS, "network.kind": "public_lstm"},
        f"{OFF_BELIEF}: pyhanabi/selfplay.py": DEFAULTS | PRIORITIES | {"r2d2.vdn": False},
        f"{OFF_BELIEF}: pyhanabi/belief_model.py": {"off_belief.belief": "autoregressive"},
    },
    "memory": {
        "FLAIROx/JaxMARL: baselines/IPPO/config/ippo_ff_hanabi.yaml": {
            "budget.steps": 1e10,
            "optimizer.learning_rate": 5e-4,
            "optimizer.max_gradient_norm": 0.5,
            "optimizer.schedule": 1,
            "ppo.num_envs": 1024,
            "ppo.num_steps": 128,
            "ppo.minibatch": 1024 * 128 / 4,
            "ppo.epochs": 4,
            "ppo.gamma": 0.99,
            "ppo.gae_lambda": 0.95,
            "ppo.clip": 0.2,
            "ppo.entropy": 0.01,
        },
        "FLAIROx/JaxMARL: baselines/IPPO/ippo_ff_hanabi.py": {
            "optimizer.epsilon": 1e-5,
            "ppo.decentralized_critic": True,
        },
        "FLAIROx/JaxMARL: jaxmarl/environments/hanabi/hanabi.py": {
            "encoding": "canonical_v0",
            "ppo.bomb_cost": 1,
        },
    },
}
BRIEF = {
    "r2d2": {"num_envs": 4, "batch_size": 2, "gradient_steps": 1, "learning_starts": 0},
    "ppo": {"num_envs": 4, "num_steps": 4, "minibatch": 8},
}


def hanabi_configs(study, folder):
    runs = planned_runs(read_study(study, "paper").changed({}, seeds=1).arms, folder)
    return [run.config for run in runs if run.config.game == "hanabi"]


@pytest.mark.parametrize("study", AUTHORS)
def test_the_settings_are_the_authors(study, tmp_path):
    for config in hanabi_configs(study, tmp_path):
        for source, settings in AUTHORS[study].items():
            for key, wanted in settings.items():
                value = operator.attrgetter(key.replace("r2d2.", "options."))(config)
                values = {value.at(0), value.at(1)} if hasattr(value, "at") else {value}
                assert values == {wanted}, f"{key} differs from {source}"


@pytest.mark.parametrize("study", [*AUTHORS, "hanabi-challenge"])
def test_the_last_arm_makes_a_few_updates(study, tmp_path):
    pytest.importorskip("torch")
    from experiments.training.assembly import make_algorithm

    config = hanabi_configs(study, tmp_path)[-1]
    changes = {config.algorithm: BRIEF[config.algorithm], "threads": 1}
    if config.off_belief.previous:
        changes |= {"start_from": None, "off_belief.previous": "piers"}
    algorithm = make_algorithm(Config.load(config, changes))
    before = algorithm.policy().weights["head.weight"]
    metrics = [algorithm.update(progress) for progress in (0.5, 0.6)]
    assert metrics[-1]["learning/value_error"] > 0
    assert (algorithm.policy().weights["head.weight"] != before).any()
