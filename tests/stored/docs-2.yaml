# The Python blocks of release 2's docs, and the files that they read. Never edit or regenerate this.
version: 1
pages:
  README.md:
  - |
    import hanalab


    @hanalab.register.loss("small_logits")  # Its keywords become config keys.
    def small_logits(batch, strength: float = 0.01):
        return strength * batch.logits.square().mean()


    run = hanalab.train("toy/matrix", {"budget.steps": 2e4, "losses.small_logits.strength": 0.1})
    print(run.evaluation["mean"], run.metrics["game/score"][-1])
    print(hanalab.crossplay(["pretrained/hanabi-2p", "hgroup", "piers"], games=100)["mean"])
  - |
    import hanabi_env

    env = hanabi_env.env(players=3)  # PettingZoo
    games = hanabi_env.batch(4096, players=2)  # many games in one call
    turn = games.reset()
    turn = games.step(turn.action_mask.argmax(axis=1))
  agents.md:
  - |
    import agents

    policy = agents.load("hgroup,level=1", players=3)
    team = agents.load_team(["pretrained/hanabi-3p", "piers"])  # Both play with three players.
  - |
    # cautious.py
    from game_core import Policy


    class Cautious(Policy):  # Plays only what is certain; otherwise moves at random.
        encoding = "cards"

        def act(self, observation, action_mask, memory, streams):
            layout, weights = self.game.layout("cards"), action_mask * 1.0
            own = layout.view(observation, "beliefs")[:, 0]
            safe = own[..., layout.blocks["beliefs"].fields.index("surely_playable")]
            weights[:, self.game.actions["play"]] *= 1000 * safe
            return weights / weights.sum(axis=1, keepdims=True)
  batch.md:
  - |
    import numpy as np

    import hanabi_env

    games = hanabi_env.batch(4096, players=2, encoding="canonical", seed=0)
    turn, rng = games.reset(), np.random.default_rng(0)
    for _ in range(100):
        actions = (rng.random(turn.action_mask.shape) * turn.action_mask).argmax(axis=1)
        turn = games.step(actions)
        results = turn.score[turn.done]
  - |
    tokens = turn.observation[:, games.layout["tokens"]].sum(axis=1)
    fireworks = games.layout.view(turn.observation, "fireworks")  # [games, suits, ranks]

    order = [1, 0, 2, 3, 4]  # red and yellow change places
    renamed = turn.observation[:, games.layout.permutation(order)]
    renamed_mask = turn.action_mask[:, games.game.actions.permutation(order)]
  cli.md:
  - |
    import hanalab

    result = hanalab.crossplay(["piers", "iggi"], games=100, rules={"colors": 4})
    print(result["mean"], result["provenance"]["rules"])
    print(result.to_latex())
  environments.md:
  - |
    import hanabi_env

    env = hanabi_env.env(players=3)
    env.reset(seed=0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        env.step(None if terminated else env.action_space(agent).sample(observation["action_mask"]))
  - |
    both = hanabi_env.parallel_env()
    observations, infos = both.reset(seed=0)
    while both.agents:
        masks = {agent: seen["action_mask"] for agent, seen in observations.items()}
        actions = {agent: both.action_space(agent).sample(mask) for agent, mask in masks.items()}
        observations, rewards, terminations, truncations, infos = both.step(actions)
  - |
    import agents

    gym_env = hanabi_env.gym_env(partners=agents.load("piers"), seat=0)
    observation, info = gym_env.reset(seed=0)
    terminated = False
    while not terminated:
        action = gym_env.action_space.sample(info["action_mask"])
        observation, reward, terminated, truncated, info = gym_env.step(action)
  - |
    envs = hanabi_env.vector_env(1024, threads=1)
    observations, infos = envs.reset(seed=0)
    observations, rewards, terminated, truncated, infos = envs.step(envs.action_masks().argmax(axis=1))
  - |
    env.reset(seed=0)
    snapshot = env.snapshot()
    for world in range(10):
        env.resample(seed=world)  # a deal that the mover cannot tell from the true one
        env.step(env.legal_moves[0])
        env.restore(snapshot)

    beliefs = hanabi_env.v0_beliefs(env.games)  # [games, slots, suits, ranks]
  guides/agents.md:
  - |
    import numpy as np

    import hanalab


    @hanalab.register.agent("careful", game="hanabi", summary="plays only what is likely to fit")
    class Careful(hanalab.Policy):
        encoding = "cards"

        def __init__(self, game, threshold: float = 0.99):
            super().__init__(game)
            self.layout, self.threshold = game.layout("cards"), threshold

        def act(self, observation, action_mask, memory, streams):
            playable = self.layout.blocks["beliefs"].fields.index("playable")
            chances = self.layout.view(observation, "beliefs")[:, 0, :, playable]
            weights = action_mask * 1.0
            weights[:, self.game.actions["play"]] *= 1000 * (chances >= self.threshold)
            return weights / weights.sum(axis=1, keepdims=True)


    print(hanalab.evaluate(["careful,threshold=0.6", "careful"], games=200)["lenient_mean"])
  - |
    @hanalab.register.agent("patient", game="hanabi")
    class Patient(Careful):
        """Takes more risk for every position since the team last scored."""

        memory_dtype = np.dtype([("fireworks", np.float32), ("waited", np.int32)])

        def watch(self, observation, memory, streams):
            field = self.layout.blocks["board"].fields.index("fireworks")
            fireworks = self.layout.view(observation, "board")[:, field]
            memory["waited"] = (memory["waited"] + 1) * (fireworks == memory["fireworks"])
            memory["fireworks"] = fireworks

        def act(self, observation, action_mask, memory, streams):
            self.watch(observation, memory, streams)
            bolder = Careful(self.game, self.threshold - 0.02 * memory["waited"][:, None])
            return bolder.act(observation, action_mask, memory, streams)


    print(hanalab.evaluate("patient", games=200)["lenient_mean"])
  guides/algorithms.md:
  - |
    import torch
    from torch import nn

    import hanalab
    from hanalab.learning import OnPolicy, RolloutConfig


    class A2CConfig(RolloutConfig):
        entropy: float = 0.01
        value_weight: float = 0.25


    @hanalab.register.algorithm("a2c")
    class A2C(OnPolicy):
        """Advantage actor-critic."""

        def __init__(self, spec, config: A2CConfig):  # The annotation declares the options.
            super().__init__(spec, config)

        def loss(self, batch):
            policy_loss = -batch.mean(batch.log_probability * batch.targets["advantage"])
            value_loss = nn.functional.mse_loss(batch.values, batch.targets["returns"])
            entropy = batch.mean(batch.entropy)
            self.log("learning/entropy", entropy)
            return policy_loss + self.config.value_weight * value_loss - self.config.entropy * entropy


    options = {"num_envs": 256, "num_steps": 2, "value_scale": 10}
    run = hanalab.train("toy/matrix", {"algorithm": "a2c", "a2c": options, "budget.steps": 2e4})
    print(run.evaluation["mean"], run.metrics["learning/entropy"][-1])
  - |
    from hanalab.learning import PPO


    @hanalab.register.algorithm("sign_ppo")
    class SignPPO(PPO):
        def targets(self, rollout):
            targets = super().targets(rollout)
            return targets | {"advantage": targets["advantage"].sign()}


    hanalab.train("toy/matrix", {"algorithm": "sign_ppo", "sign_ppo": options, "budget.steps": 1e4})
  - |
    from hanalab.games import Batch
    from hanalab.learning import Actor, Algorithm, Minibatch


    @hanalab.register.algorithm("reinforce", game="matrix")
    class Reinforce(Algorithm):
        def __init__(self, spec, num_envs: int = 256):
            super().__init__(spec, nn.ModuleDict({"actor": Actor(spec.network)}))
            self.num_envs = num_envs

        def learn(self, progress):
            spec, seed = self.spec, int(self.rng().integers(2**32))
            games = Batch(spec.game, self.num_envs, encoding=spec.encoding, seed=seed)
            turn, moves = games.reset(), []
            for _ in range(2):  # Every game of `matrix` has two moves.
                observation, mask = torch.tensor(turn.observation), torch.tensor(turn.action_mask)
                logits, features = self.actor(observation, mask)
                action = torch.distributions.Categorical(logits=logits).sample()
                moves.append((observation, mask, action, logits, features))
                turn = games.step(action.numpy())

            observation, mask, action, logits, features = map(torch.cat, zip(*moves))
            batch = Minibatch(mask, action, logits, features, progress, lambda: observation)
            score = torch.tensor(turn.score).float().repeat(2)
            self.optimize(-(batch.log_probability * (score - score.mean())).mean(), batch)
            self.log("game/score", score.mean())
            self.steps += len(action)


    run = hanalab.train("toy/matrix", {"algorithm": "reinforce", "budget.steps": 2e4})
    print(run.evaluation["mean"])
  guides/callbacks.md:
  - |
    import hanalab


    class Snapshots(hanalab.Callback):
        def __init__(self):
            self.policies = []

        def on_evaluation(self, event):
            if "selection/mean" in event.metrics:
                print(f"{event.progress:.0%}: {event.metrics['selection/mean']:.2f}")
                self.policies.append(event.policy())


    snapshots = Snapshots()
    overrides = {"budget.steps": 2e4, "evaluation.every": 5000}
    hanalab.train("toy/matrix", overrides, callbacks=[snapshots], progress=False)
    print(hanalab.crossplay(snapshots.policies, games=200)["mean"])
  guides/encodings.md:
  - |
    import numpy as np

    import hanalab
    from hanalab.games import Batch, make_game


    @hanalab.register.encoding("board", game="hanabi")
    def board(views, game, scaled: bool = True):
        """The fireworks and the counters."""
        rules = game.config
        return {
            "fireworks": views["fireworks"][:, : rules.suits] / (rules.ranks if scaled else 1),
            "tokens": views["tokens"][:, None] > np.arange(rules.max_information_tokens),
            "lives": views["lives"],
        }


    games = Batch(make_game("hanabi", {"players": 3}), 8, encoding="board,scaled=false")
    turn = games.reset()
    print(games.layout.view(turn.observation, "tokens").shape)  # (8, 8)
  - |
    brief = {"budget.steps": 2000, "ppo.num_envs": 64, "evaluation.games": 100}
    hanalab.train("hanabi-small/mappo", brief | {"encoding": "board,scaled=false"})
  - |
    from hanalab.games import Block, Encoding, Layout, Scope


    @hanalab.register.encoding("heights", game="hanabi")
    class Heights(Encoding):
        def __init__(self, game):
            super().__init__(game)
            self.suits = np.arange(game.config.suits)
            block = Block("heights", self.suits.shape, colors=self.suits, scope=Scope.PUBLIC)
            self.layout = Layout([block], np.float32, high=game.config.ranks)

        def encode(self, views):
            return views["fireworks"][:, self.suits]


    layout = make_game("hanabi", {}).layout("heights")
    print(layout.permutation([1, 0, 2, 3, 4]))  # red and yellow change places
  - |
    from hanalab.games import kernel


    @kernel
    def write_tokens(states, out):
        for i in range(len(states)):
            out[i, 0] = states[i].tokens


    @hanalab.register.encoding("tokens", game="hanabi")
    class Tokens(Encoding):
        layout = Layout([Block("tokens", (1,))], np.uint8, high=32)

        def write(self, states, seats, out):
            write_tokens(states, out)


    print(Batch(make_game("hanabi", {}), 2, encoding="tokens").reset().observation)
  guides/games.md:
  - |
    import numpy as np

    import hanalab
    from hanalab.games import NumpyGame, check_game, make_game

    PASS, BET = 0, 1


    @hanalab.register.game("high_card")
    class HighCard(NumpyGame):
        players, cooperative, encodings = 2, False, ("card",)
        action_names = ("pass", "bet")
        fields = (("hands", np.int8, 2),)

        def __init__(self, ranks: int = 5):  # Typed keywords are its rule options.
            self.cards = np.arange(ranks)

        def start(self, states, decks):
            states["hands"] = decks[:, :2]

        def legal_moves(self, states):
            return np.ones((len(states), 2), bool)

        def play(self, states, actions):
            answers, bets = states["seat"] == 1, actions == BET
            showdown = np.where(states["hands"][:, 0] > states["hands"][:, 1], 1, -1)
            won = np.select([answers & bets, answers, ~bets], [2 * showdown, 1, showdown])
            states["done"], states["seat"] = answers | ~bets, 1
            return np.stack([won, -won], axis=1)

        def hide(self, views):
            views["hands"][np.arange(len(views)), 1 - views["viewer"]] = -1

        def render_view(self, view):
            return f"Your card: {view['hands'][view['viewer']]}"


    @hanalab.register.encoding("high_card_card", game="high_card")
    def card(views, game):
        return {"card": views["hands"].max(axis=1)[:, None] == game.cards, "second": views["seat"] == 1}


    check_game(make_game("high_card", {"ranks": 9}))
    config = {"game": "high_card", "network": {"kind": "mlp"}, "evaluation": {"games": 100}}
    run = hanalab.train(config, {"budget.steps": 2e4, "ppo.num_envs": 64})
    print(hanalab.evaluate([run, "random"], games=1000)["mean"])
  guides/losses.md:
  - |
    import torch
    from torch import nn

    import hanalab


    @hanalab.register.loss("z_loss")
    def z_loss(batch, strength: float = 1e-3):
        """Keeps the logits' normaliser near 0."""
        return strength * batch.logits.float().logsumexp(-1).square().mean()


    run = hanalab.train("toy/matrix", {"losses.z_loss.strength": 0.01, "budget.steps": 2e4})
    print(run.metrics["losses/z_loss"][-1])
  - |
    from hanalab.learning import Schedule


    @hanalab.register.loss("reconstruction")
    class Reconstruction(nn.Module):
        def __init__(self, spec, strength: Schedule = Schedule(start=1, end=0)):
            super().__init__()
            self.decoder = nn.Linear(spec.features, spec.observation_size)
            self.strength = strength

        def forward(self, batch):
            error = (self.decoder(batch.features) - batch.observation).square().mean()
            return self.strength.at(batch.progress) * error


    hanalab.train("toy/matrix", {"losses": "reconstruction", "budget.steps": 1e4})
  - |
    @hanalab.register.reward("life_cost", game="hanabi")
    def life_cost(before, after, action, cost: float = 0.5):
        return -cost * (after["lives"] < before["lives"])


    brief = {"budget.steps": 2000, "ppo.num_envs": 64, "evaluation.games": 100}
    hanalab.train("hanabi-small/mappo", brief | {"rewards.life_cost.cost": 1})
  guides/networks.md:
  - |
    import torch
    from torch import nn

    import hanalab


    @hanalab.register.network("gated")
    class Gated(nn.Module):
        """A gated linear unit."""

        def __init__(self, spec, width: int = 64, dropout: float = 0.0):
            super().__init__()
            self.features = width
            self.body = nn.Sequential(
                nn.Linear(spec.observation_size, 2 * width), nn.GLU(), nn.Dropout(dropout)
            )
            self.head = nn.Linear(width, spec.action_count)

        def forward(self, observation):
            features = self.body(observation)
            return self.head(features), features


    run = hanalab.train("toy/matrix", {"network.kind": "gated", "budget.steps": 2e4})
    print(run.evaluation["mean"], run.config.network.options)
  - |
    @hanalab.register.network("card_pool", game="hanabi")
    class CardPool(nn.Module):
        def __init__(self, spec, width: int = 32):
            super().__init__()
            self.layout, self.features = spec.layout, width
            *_, suits, ranks = spec.layout.blocks["hands"].shape
            self.card = nn.Linear(suits * ranks, width)
            self.rest = nn.Linear(spec.observation_size, width)
            self.head = nn.Linear(width, spec.action_count)

        def forward(self, observation):
            hands = self.layout.view(observation, "hands")  # [N, partners, slots, suits, ranks]
            cards = self.card(hands.flatten(-2)).relu().mean((1, 2))
            features = (cards + self.rest(observation)).relu()
            return self.head(features), features


    brief = {"budget.steps": 2000, "ppo.num_envs": 64, "evaluation.games": 100}
    hanalab.train("hanabi-small/mappo", brief | {"network.kind": "card_pool"})
  - |
    @hanalab.register.network("gru")
    class Recurrent(nn.Module):
        def __init__(self, spec, width: int = 64):
            super().__init__()
            self.features = self.state_size = width
            self.cell = nn.GRUCell(spec.observation_size, width)
            self.head = nn.Linear(width, spec.action_count)

        def forward(self, observation, state):
            state = self.cell(observation, state)
            return self.head(state), state, state  # logits, features, next state


    hanalab.train("toy/matrix", {"network.kind": "gru", "budget.steps": 1e4})
  guides/outside-agents.md:
  - |
    import hanalab
    from hanabi_env import rl_env


    class FirstMove(rl_env.Agent):
        def act(self, observation):
            if observation["current_player_offset"] == 0:
                return observation["legal_moves"][0]


    hanalab.evaluate([FirstMove, "piers"], games=10)["mean"]
  - |
    def last_move(prompt: str, style: str = "brief") -> str:
        moves = prompt.split("# Legal moves\n")[1].split("\n\n")[0]
        return moves.splitlines()[-1]


    hanalab.evaluate([last_move, "piers"], games=10)["illegal_replies"]
  guides/plugins.md:
  - |
    from typing import Annotated, Literal

    from pydantic import Field

    import hanalab


    @hanalab.register.loss("logit_norm")
    def logit_norm(batch, strength: Annotated[float, Field(ge=0)] = 0.01, norm: Literal[1, 2] = 2):
        """Keeps the logits small."""
        return strength * batch.logits.float().abs().pow(norm).mean()


    try:
        hanalab.train("toy/matrix", {"losses.logit_norm.strenght": 1})
    except hanalab.InputError as error:
        print(error)  # It suggests 'losses.logit_norm.strength'.
  - |
    run = hanalab.train("toy/matrix", {"losses": "logit_norm", "budget.steps": 5000})
    print(run.config.losses, run["provenance"]["plugins"])
  hanabi.md:
  - |
    import hanabi_env

    env = hanabi_env.env(players=4, extra_suit="rainbow", scoring="lenient")
  - |
    env.reset(seed=0)
    layout = env.game.layout("canonical")
    observation = env.observe("player_0")["observation"]
    layout["fireworks"]  # a slice
    layout.view(observation, "hands")  # shape (3, 4, 6, 5)
  hanamikoji-agents.md:
  - |
    from agents import load
    from experiments.openings import openings

    shares = openings(load("pretrained/hanamikoji-v2"), games=2000)  # {name: (share, standard error)}
  hanamikoji.md:
  - |
    import hanamikoji_env

    env = hanamikoji_env.env(render_mode="ansi")  # PettingZoo; also gym_env() and vector_env(n)
    games = hanamikoji_env.batch(4096, max_rounds=3)
    turn = games.reset()
    turn = games.step(turn.action_mask.argmax(axis=1))
    print(games.layout.view(turn.observation, "hand")[0])
  migrating.md:
  - |
    import hanabi_env as hanabi_v5  # was: from pettingzoo.classic import hanabi_v5

    env = hanabi_v5.env(players=2, observation_type="card_knowledge", render_mode="rgb_array")
  - |
    from hanabi_env import rl_env  # was: from hanabi_learning_environment import rl_env


    class FirstMove(rl_env.Agent):
        def act(self, observation):
            if observation["current_player_offset"] == 0:
                return observation["legal_moves"][0]


    env, agent = rl_env.make("Hanabi-Full", num_players=2), FirstMove({})
    observations, done = env.reset(), False
    while not done:
        observation = observations["player_observations"][observations["current_player"]]
        observations, reward, done, info = env.step(agent.act(observation))
  - |
    from hanabi_env import pyhanabi  # was: from hanabi_learning_environment import pyhanabi

    game = pyhanabi.HanabiGame({"players": 2, "seed": 1})
    state = game.new_initial_state()
    while state.cur_player() == pyhanabi.CHANCE_PLAYER_ID:
        state.deal_random_card()
    branch = state.copy()
    branch.apply_move(branch.legal_moves()[-1])
    vector = pyhanabi.ObservationEncoder(game).encode(branch.observation(1))
  play.md:
  - |
    import hanalab
    from experiments.viewer import replay_page
    from hanabi_env import records

    hanalab.evaluate("hgroup", games=3, record="hgroup.jsonl")
    games = hanalab.replay("hgroup.jsonl", html="game.html", number=3, agent="piers")
    print([game["score"] for game in games], games.refused)

    [game, *_] = records.read("hgroup.jsonl").records
    page = replay_page(game, agent="piers")  # a name, a Policy or None
    page.save("game.html")
    page
  records.md:
  - |
    import hanalab
    from hanabi_env import records

    hanalab.evaluate("piers", games=100, record="piers.jsonl")
    games, refused = records.read("piers.jsonl")  # rule options as keywords
    moves = records.to_arrays(games, encoding="canonical")
    moves.observation, moves.action_mask, moves.action
    records.write(
        "best.jsonl", [g for g, end in zip(games, records.outcomes(games)) if end["score"] > 17]
    )
  review.md:
  - |
    import hanalab

    hanalab.evaluate("piers", games=1, record="game.json", rules={"colors": 2})
    moves = hanalab.review("game.json", budget=2000)
    print(max(moves, key=lambda move: move["cost"]))
  studies.md:
  - |
    import hanalab

    print(hanalab.evaluate("piers", games=1000, workers=2)["mean"])
  training.md:
  - |
    import hanalab

    run = hanalab.train("toy/matrix", {"budget.steps": 2e4}, out="runs/first")
    print(run.evaluation["mean"], run.metrics["game/score"][-1], run.metrics["game/score"].steps[-1])
  tutorial.md:
  - |
    import hanalab

    result = hanalab.evaluate("pretrained/hanabi-2p", games=200)
    print(f"{result['mean']:.2f} ± {result['stderr']:.2f}")
  - |
    result = hanalab.crossplay(["pretrained/hanabi-2p", "hgroup", "piers"], games=200)
    print(result["self_play"], result["cross_play"])
    result
  - |
    small = {
        "rules.preset": "small",
        "network.width": 64,
        "ppo.num_envs": 128,
        "ppo.minibatch": 512,
        "ppo.entropy": 0.01,
        "budget.steps": 1e5,
        "evaluation.games": 1000,
    }
    run = hanalab.train("hanabi/quick", small, out="runs/first")
    print(run.evaluation["mean"])
  - |
    print(list(run.metrics))
    score = run.metrics["game/score"]
    print(score.steps[-1], score[-1])
    score
  - |
    print(hanalab.evaluate([run, "piers"], games=1000)["mean"])
  - |
    run = hanalab.train("hanabi/quick", small | {"budget.steps": 1.2e5}, out=run, resume=True)
  - |
    @hanalab.register.reward("hint_cost", game="hanabi")
    def hint_cost(before, after, action, cost: float = 0.1):
        """A price on every hint."""
        return -cost * (after["tokens"] < before["tokens"])
  - |
    # hint-cost.yaml
    version: 1
    config: hanabi/quick
    seeds: 2
    grid:
      rewards.hint_cost.cost: [0, 0.1]
  - |
    report = hanalab.sweep("hint-cost.yaml", small | {"budget.steps": 4e4}, workers=1)
    for arm in report["arms"]:
        print(arm["name"], arm["figures"]["self_play"])
    report
