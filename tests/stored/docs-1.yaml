# The Python blocks of release 1's docs, page by page. Never edit or regenerate this file.
version: 1
pages:
  README.md:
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
      team = agents.load_team(["runs/quick", "piers"])  # Both play the run's rules.
    - |
      # cautious.py
      from game_core import Policy


      class Cautious(Policy):  # Plays only what is certain; otherwise moves at random.
          encoding = "cards"

          def act(self, observation, action_mask, memory, streams):
              layout, odds = self.game.layout("cards"), action_mask * 1.0
              own = layout.view(observation, "beliefs")[:, 0]
              safe = own[..., layout.blocks["beliefs"].fields.index("surely_playable")]
              odds[:, self.game.actions["play"]] *= 1000 * safe
              return odds / odds.sum(axis=1, keepdims=True)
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
  environments.md:
    - |
      import hanabi_env

      env = hanabi_env.env(players=3)
      env.reset(seed=0)
      for agent in env.agent_iter():
          observation, reward, terminated, truncated, info = env.last()
          env.step(None if terminated else env.action_space(agent).sample(observation["action_mask"]))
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

      shares = openings(load("runs/quick"), games=20_000)  # {name: (share, standard error)}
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
  play.md:
    - |
      from experiments.viewer import replay_page
      from hanabi_env import records

      [game, *_] = records.read("hgroup.jsonl").records
      page = replay_page(game, agent="piers")  # a name, a Policy or None
      page.save("game.html")
      page
  records.md:
    - |
      from hanabi_env import records

      games, refused = records.read("piers.jsonl")  # rule options as keywords
      moves = records.to_arrays(games, encoding="canonical")
      moves.observation, moves.action_mask, moves.action
      records.write(
          "best.jsonl", [g for g, end in zip(games, records.outcomes(games)) if end["score"] > 17]
      )
  studies.md:
    - |
      import agents
      from experiments.evaluate import evaluate
      from experiments.workers import Workers

      if __name__ == "__main__":
          print(evaluate([agents.load("piers")], 100_000, workers=Workers(2)))
