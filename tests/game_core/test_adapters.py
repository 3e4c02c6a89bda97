"""The generic environments, also on a game with opposed rewards and seats that move twice."""

import copy
import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.testing import assert_array_equal, assert_equal

from agents.bots.uniform import Uniform
from game_core import IllegalMoveError, InputError, Policy
from game_core.adapters import AECGameEnv, GymEnv, ParallelGameEnv, VectorEnv
from hanabi_env import Hanabi
from hanamikoji_env import Hanamikoji
from tests.hanabi_env.tables import stacked

HANABI = Hanabi.create(players=3)
DISCARD, PLAY = 0, 5  # The first is illegal at the start of Hanabi.

any_game = pytest.mark.parametrize("game", [HANABI, Hanamikoji.create()], ids=lambda g: g.name)
either_size = pytest.mark.parametrize(
    "make", [GymEnv, partial(VectorEnv, num_envs=2)], ids=["single", "vector"]
)


def pick(mask, rng):
    return rng.choice(np.flatnonzero(mask))


def play_aec(env, steps=2**63):
    """What `last` shows during some random moves, with the agent that it is shown to."""
    rng, shown = np.random.default_rng(0), []
    for agent in env.agent_iter(steps):
        observation, reward, done, _, _ = env.last()
        shown.append((agent, observation, reward, done))
        env.step(None if done else pick(observation["action_mask"], rng))
    return shown


def play_gym(env, **reset):
    """The result of every step of one episode."""
    rng, steps = np.random.default_rng(0), []
    env.reset(**reset)
    while not (steps and steps[-1][2]):
        steps.append(env.step(pick(env.action_masks(), rng)))
    return steps


def started(env):
    env.reset(seed=0)
    return env


def returns(env):
    score = env.games.turn.score.item()
    return [score] * env.game.players if env.game.cooperative else [score, -score]


class TestAEC:
    @any_game
    def test_each_agent_is_paid_its_own_result_and_sees_the_end(self, game):
        game = Hanabi.create(players=3, scoring="lenient") if game == HANABI else game
        env, scores = started(AECGameEnv(game)), set()
        for _ in range(10):
            env.reset()
            shown = play_aec(env)
            for seat, agent in enumerate(env.possible_agents):
                own = [entry for entry in shown if entry[0] == agent]
                assert sum(reward for _, _, reward, _ in own) == returns(env)[seat]
                assert [done for *_, done in own] == [False] * (len(own) - 1) + [True]
                assert_array_equal(own[-1][1]["observation"], env.games.observe(seat)[0])
                assert not own[-1][1]["action_mask"].any()
            scores.add(returns(env)[0])
        assert len(scores) > 1

    @any_game
    def test_copies_and_snapshots_continue_like_the_original_and_share_nothing(self, game):
        def future(env):
            rest = play_aec(env)
            env.reset()
            return rest + play_aec(env)

        env = started(AECGameEnv(game))
        play_aec(env, 3)
        snapshot, twins = env.snapshot(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        expected = future(env)
        for twin in twins:
            assert_equal(future(twin), expected)
        for target in (env, env, AECGameEnv(game)):
            target.restore(snapshot)
            assert_equal(future(target), expected)

    @any_game
    def test_a_seed_fixes_the_games_after_it_too(self, game):
        env, runs = AECGameEnv(game), []
        for seed in (5, 5, 6):
            env.reset(seed=seed)
            first = env.state()
            env.reset()
            runs.append(env.state())
            assert not np.array_equal(first, runs[-1])
        assert_array_equal(runs[0], runs[1])
        assert not np.array_equal(runs[0], runs[2])

    def test_the_state_is_every_observation_and_the_mover(self):
        env = started(AECGameEnv(HANABI))
        env.step(PLAY)
        seen = [env.observe(agent) for agent in env.agents]
        assert [s["action_mask"].any() for s in seen] == [False, True, False]
        assert_array_equal(env.state(), np.hstack([*(s["observation"] for s in seen), [0, 1, 0]]))
        assert env.state() in env.state_space

    def test_resampling_changes_only_what_the_agent_cannot_see(self):
        env = started(AECGameEnv(HANABI))
        own, other = env.observe("player_1"), env.observe("player_0")
        env.resample("player_1", seed=1)
        assert_equal(env.observe("player_1"), own)
        assert not np.array_equal(env.observe("player_0")["observation"], other["observation"])

    @pytest.mark.parametrize("action", [DISCARD, -1, 30, 2**70, None, 5.0, True, "5", [5]])
    def test_a_bad_action_changes_nothing(self, action):
        env = started(AECGameEnv(HANABI))
        before = env.snapshot()
        with pytest.raises(InputError, match="action"):
            env.step(action)
        assert_equal(env.snapshot(), before)

    def test_with_a_penalty_an_illegal_move_ends_the_game(self):
        env = started(AECGameEnv(HANABI, illegal_reward=-1))
        with pytest.raises(IllegalMoveError, match="out of range"):
            env.step(30)
        env.step(DISCARD)
        assert all(env.terminations.values())
        assert {agent: reward for agent, _, reward, _ in play_aec(env)} == {
            "player_0": -1, "player_1": 0, "player_2": 0,
        }  # fmt: skip
        env.reset()
        assert len(play_aec(env)) > 3

    @pytest.mark.parametrize(
        "edit",
        [{"agent_selection": "player_1"}, {"agents": ["player_0"]}, {"rewards": 0}, {"games": 0}],
        ids=str,
    )
    def test_a_snapshot_that_disagrees_with_itself_is_refused(self, edit):
        env = started(AECGameEnv(HANABI))
        with pytest.raises(InputError, match="do not fit its game"):
            env.restore(env.snapshot() | edit)

    def test_a_snapshot_may_be_taken_while_the_agents_leave(self):
        env = started(AECGameEnv(HANABI, illegal_reward=-1))
        env.step(DISCARD)
        for left in (2, 1, 0):
            env.step(None)
            env.restore(env.snapshot())
            assert len(env.agents) == left

    @pytest.mark.parametrize("agent", [0, "player_3", ["player_0"]], ids=str)
    def test_an_unknown_agent_is_named(self, agent):
        env = started(AECGameEnv(HANABI))
        for call in (env.observe, env.action_space, env.observation_space, env.resample):
            with pytest.raises(InputError, match="unknown agent"):
                call(agent)

    def test_calls_out_of_order_say_what_to_do(self):
        env = AECGameEnv(HANABI, render_mode="ansi", illegal_reward=0)
        for call in (env.last, env.state, env.render, env.snapshot, lambda: env.step(PLAY)):
            with pytest.raises(InputError, match=r"call reset\(\)"):
                call()
        started(env).step(DISCARD)
        with pytest.raises(InputError, match="must step with None"):
            env.step(PLAY)
        play_aec(env)
        with pytest.raises(InputError, match=r"call reset\(\)"):
            env.step(None)


class Counting(Policy):
    """Makes its last legal move, and notes how many positions it had met by then."""

    memory_dtype = np.int64

    def __init__(self, game):
        super().__init__(game)
        self.notes = []

    def watch(self, observation, memory, streams):
        memory += 1

    def act(self, observation, action_mask, memory, streams):
        self.notes.append((observation["viewer"][0], observation["turn"][0], memory[0]))
        memory += 1
        return action_mask & (action_mask.cumsum(axis=1) == action_mask.sum())


class Reckless(Policy):
    def act(self, observation, action_mask, memory, streams):
        return np.eye(action_mask.shape[1])[[PLAY] * len(action_mask)]


class Failing(Policy):
    def act(self, observation, action_mask, memory, streams):
        return 1 / 0


class Remembering(Policy):
    """Its move depends on every position that it has met in the game."""

    memory_dtype = np.int64

    def watch(self, observation, memory, streams):
        memory += 1

    def act(self, observation, action_mask, memory, streams):
        memory += 2
        wanted = memory * 7 % action_mask.sum(axis=1) + 1
        return action_mask & (action_mask.cumsum(axis=1) == wanted[:, None])


class TestParallel:
    @any_game
    def test_it_is_the_cycle_with_the_others_waiting(self, game):
        env, cycle, rng = ParallelGameEnv(game), started(AECGameEnv(game)), np.random.default_rng(0)
        seen, infos = env.reset(seed=0)
        while True:
            for agent in env.possible_agents:
                expected = cycle.observe(agent)
                expected["action_mask"] = np.append(
                    expected["action_mask"], not expected["action_mask"].any()
                )
                assert_equal(seen[agent], expected)
                assert seen[agent] in env.observation_space(agent)
            assert_array_equal(env.state(), cycle.state())
            if not env.agents:
                break
            actions = {agent: pick(seen[agent]["action_mask"], rng) for agent in env.agents}
            cycle.step(actions[infos["player_0"]["active_agent"]])
            seen, rewards, terminations, _, infos = env.step(actions)
            assert (rewards, terminations) == (cycle.rewards, cycle.terminations)
        with pytest.raises(InputError, match=r"call reset\(\)"):
            env.step(actions)

    def test_the_mover_may_not_wait(self):
        env = started(ParallelGameEnv(HANABI))
        _, rewards, terminations, *_ = env.step(dict.fromkeys(env.agents, env.no_op))
        assert (list(rewards.values()), all(terminations.values())) == ([-1, 0, 0], True)

    @pytest.mark.parametrize(
        ("actions", "message"),
        [
            (PLAY, "a dictionary"),
            ({"player_1": PLAY}, "player_0 is to move, and has no action"),
            ({"player_0": PLAY, "player_3": PLAY}, "unknown agent"),
            ({"player_0": 5.0}, "an integer"),
            ({"player_0": 30}, "no-op"),
            ({"player_0": 31}, "out of range"),
        ],
    )
    def test_bad_actions_change_nothing(self, actions, message):
        env = started(ParallelGameEnv(HANABI, illegal_reward=None))
        before = env.games.snapshot()
        with pytest.raises(InputError, match=message):
            env.step(actions)
        assert_equal(env.games.snapshot(), before)


class TestGym:
    @any_game
    def test_a_seat_is_paid_its_own_result_and_sees_only_its_own_side(self, game):
        game = Hanabi.create(players=3, scoring="lenient") if game == HANABI else game
        env, seats = GymEnv(game, partners=Uniform(game)), set()
        for seed in range(12):
            steps = play_gym(env, seed=seed)
            (seat,) = {info["seat"] for *_, info in steps}
            assert sum(step[1] for step in steps) == returns(env)[seat]
            assert_array_equal(sum(info["rewards"] for *_, info in steps), returns(env))
            assert_array_equal(steps[-1][0], env.games.observe(seat)[0])
            seats.add(seat)
        assert len(seats) == game.players

    @any_game
    def test_a_seed_fixes_the_partners_too_and_a_copy_continues_alike(self, game):
        env = GymEnv(game, partners=Uniform(game))
        assert_equal(play_gym(env, seed=1), play_gym(env, seed=1))
        twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        expected = play_gym(env)
        for twin in twins:
            assert_equal(play_gym(twin), expected)

    def test_partners_sit_in_turn_order_and_meet_every_position_once(self):
        after, before = Counting(HANABI), Counting(HANABI)
        env = GymEnv(HANABI, partners=[after, before], seat=1)
        play_gym(env, seed=0)
        play_gym(env)
        for policy, seat in ((after, 2), (before, 0)):
            seats, turns, met = zip(*policy.notes, strict=True)
            assert (set(seats), turns) == ({seat}, met)

    def test_a_game_that_ends_before_the_first_turn_is_dealt_again(self):
        game = Hanabi.create(max_life_tokens=1)
        env = GymEnv(game, partners=Reckless(game), seat=1)
        assert [env.reset(seed=seed)[1]["score"] for seed in range(10)] == [1] * 10
        with pytest.raises(InputError, match="before seat 1 had a turn"):
            env.reset(options={"deck": game.cards[::-1]})

    def test_an_illegal_move_ends_the_game_unless_it_is_to_raise(self):
        env = started(GymEnv(HANABI))
        assert env.step(DISCARD)[1:3] == (-1, True)
        with pytest.raises(InputError, match=r"call reset\(\)"):
            env.step(PLAY)
        with pytest.raises(IllegalMoveError, match="discard slot 0"):
            started(GymEnv(HANABI, illegal_reward=None)).step(DISCARD)

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ({"partners": "piers"}, r"agents\.load"),
            ({"partners": [Uniform(HANABI)]}, "one policy, or 2, not 1"),
            ({"partners": Uniform(Hanabi.create())}, "Uniform plays"),
            ({"partners": Uniform(HANABI), "seat": 3}, "from 0 to 2"),
            ({"seat": 0}, "seat needs partners"),
            ({"render_mode": "rgb"}, "unknown render_mode"),
            ({"illegal_reward": "-1"}, "must be a number"),
            ({"illegal_reward": 1e300}, "must be a number"),
            ({"illegal_reward": np.zeros(2)}, "must be a number"),
            ({"render_mode": np.zeros(2)}, "unknown render_mode"),
            ({"encoding": "view"}, "encoding 'view'"),
        ],
    )
    @either_size
    def test_bad_arguments(self, make, arguments, message):
        with pytest.raises(InputError, match=message):
            make(HANABI, **arguments)

    @either_size
    def test_the_caller_cannot_move_for_a_partner_that_failed(self, make):
        env = started(make(HANABI, partners=Failing(HANABI), seat=0))
        play = np.full(env.action_space.shape, PLAY)
        with pytest.raises(ZeroDivisionError):
            env.step(play)
        with pytest.raises(InputError, match=r"call reset\(\)"):
            env.step(play)


class TestVector:
    @any_game
    def test_its_first_game_is_the_single_environment(self, game):
        vector, single = VectorEnv(game, 3, autoreset_mode="same_step"), GymEnv(game)
        assert_array_equal(vector.reset(seed=2)[0][0], single.reset(seed=2)[0])
        rng, endings = np.random.default_rng(0), 0
        while endings < 3:
            moves = [pick(mask, rng) for mask in vector.action_masks()]
            observations, rewards, dones, _, infos = vector.step(moves)
            observation, reward, done, _, info = single.step(moves[0])
            assert (rewards[0], dones[0]) == (reward, done)
            if done:
                assert_array_equal(infos["_final_obs"], dones)
                assert_array_equal(infos["final_obs"][0], observation)
                for key in ("score", "rewards"):
                    assert_array_equal(infos["final_info"][key][0], info[key])
                (observation, info), endings = single.reset(), endings + 1
            assert_array_equal(observations[0], observation)
            assert_equal({key: infos[key][0] for key in info}, info)
            assert observations in vector.observation_space

    @any_game
    @pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP])
    @pytest.mark.parametrize("partner", [None, Remembering, Uniform])
    def test_its_first_game_is_gymnasiums_own_vector_of_one(self, game, mode, partner):
        game = Hanabi.create(players=3, scoring="lenient") if game == HANABI else game
        company = {"partners": partner(game), "seat": game.players - 1} if partner else {}
        ours = VectorEnv(game, 9, autoreset_mode=mode, **company)
        theirs = SyncVectorEnv([partial(GymEnv, game, **company)], autoreset_mode=mode)
        assert_array_equal(ours.reset(seed=3)[0][0], theirs.reset(seed=3)[0][0])
        rng, endings = np.random.default_rng(0), 0
        while endings < 8:
            moves = [pick(mask, rng) for mask in ours.action_masks()]
            *arrays, info = ours.step(moves)
            *expected, their_info = theirs.step(moves[:1])
            assert_equal([array[0] for array in arrays], [array[0] for array in expected])
            endings += (done := arrays[2][0])
            if done and mode is AutoresetMode.NEXT_STEP:
                their_info["action_mask"][:] = 1
            elif done:
                assert_array_equal(info["final_obs"][0], their_info["final_obs"][0])
                for key in ("rewards", "score", "seat"):
                    assert_array_equal(info["final_info"][key][0], their_info["final_info"][key][0])
            for key in ("action_mask", "rewards", "score", "seat"):
                assert_array_equal(info[key][0], their_info[key][0])

    def test_the_caller_changes_seats_whatever_the_number_of_games(self):
        def seats(size):
            env = started(VectorEnv(HANABI, size, partners=Uniform(HANABI)))
            return [env.step([PLAY] * size)[4]["seat"][1] for _ in range(40)]

        assert set(seats(2)) == {0, 1, 2}
        assert seats(2) == seats(7)

    def test_a_game_that_ends_before_the_first_turn_is_dealt_again(self):
        game = Hanabi.create(max_life_tokens=1)
        env = VectorEnv(game, 20, partners=Reckless(game), seat=1)
        assert (env.reset(seed=0)[1]["score"] == 1).all()
        with pytest.raises(InputError, match="deck 0 ended before the caller had a turn"):
            VectorEnv(game, 1, partners=Reckless(game), seat=1).reset(
                options={"decks": [game.cards[::-1]]}
            )

    def test_the_action_after_an_end_is_ignored_under_next_step(self):
        env = started(VectorEnv(HANABI, 2, autoreset_mode="next_step"))
        assert env.step([DISCARD, PLAY])[2].tolist() == [True, False]
        _, rewards, dones, _, infos = env.step([-7, DISCARD])
        assert (rewards[0], dones.tolist(), infos["seat"][0]) == (0, [False, True], 0)
        with pytest.raises(InputError, match="unknown autoreset_mode"):
            VectorEnv(HANABI, 2, autoreset_mode="never")

    def test_an_illegal_move_ends_its_own_game_alone(self):
        env = started(VectorEnv(HANABI, 3, autoreset_mode="same_step", illegal_reward=-2))
        _, rewards, dones, _, infos = env.step([PLAY, DISCARD, PLAY])
        assert (rewards[1], dones.tolist()) == (-2, [False, True, False])
        assert infos["seat"].tolist() == [1, 0, 1]
        assert infos["action_mask"].any(axis=1).all()

    @any_game
    @pytest.mark.parametrize("mode", AutoresetMode)
    @pytest.mark.parametrize("partner", [None, Remembering, Uniform])
    def test_seeds_and_partial_resets_are_gymnasiums(self, game, mode, partner):
        game = Hanabi.create(players=3, scoring="lenient") if game == HANABI else game
        company = {"partners": partner(game), "seat": game.players - 1} if partner else {}
        envs = (
            VectorEnv(game, 3, autoreset_mode=mode, **company),
            SyncVectorEnv([partial(GymEnv, game, **company)] * 3, autoreset_mode=mode),
        )
        rng = np.random.default_rng(0)
        assert_array_equal(*(env.reset(seed=[5, 1, 9])[0] for env in envs))
        for step in range(40):
            moves = [pick(mask, rng) for mask in envs[0].action_masks()]
            ours, theirs = (env.step(moves)[:4] for env in envs)
            assert_equal(ours, theirs)
            mask = (ours[2] & (mode is AutoresetMode.DISABLED)) | (rng.random(3) < 0.08)
            if mask.any():
                seeds = [step, None, step] if step % 2 else None
                ours, theirs = (env.reset(seed=seeds, options={"reset_mask": mask}) for env in envs)
                assert_array_equal(ours[0], theirs[0])
                assert_array_equal(ours[1]["_action_mask"], theirs[1]["_action_mask"])
                assert_array_equal(ours[1]["action_mask"][mask], theirs[1]["action_mask"][mask])

    def test_without_autoreset_a_finished_game_must_be_reset(self):
        env = started(VectorEnv(HANABI, 2, autoreset_mode="disabled"))
        env.step([PLAY, DISCARD])
        with pytest.raises(InputError, match="game 1 is over"):
            env.step([PLAY, PLAY])

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ({"seed": [1]}, "2 games need as many seeds"),
            ({"seed": [1, -1]}, "seed must be"),
            ({"options": {"reset_mask": [True]}}, "reset_mask must have shape"),
            (
                {"options": {"reset_mask": [1, 0], "decks": [HANABI.cards] * 2}},
                "without reset_mask",
            ),
        ],
    )
    def test_a_bad_reset_is_refused(self, arguments, message):
        with pytest.raises(InputError, match=message):
            started(VectorEnv(HANABI, 2)).reset(**arguments)

    def test_results_are_not_overwritten_by_the_next_step(self):
        env = started(VectorEnv(HANABI, 4))
        result = env.step([PLAY] * 4)
        kept = copy.deepcopy(result)
        env.step([DISCARD] * 4)
        assert_equal(result, kept)


@pytest.mark.parametrize(
    ("arguments", "totals", "score"), [({}, [0, 0, -1], 0), ({"illegal_reward": -1}, [2, 2, 1], 2)]
)
def test_by_default_an_illegal_move_banks_no_points(arguments, totals, score):
    deck, moves = stacked(HANABI.config, "R1 R5 R4 R4 R3 Y1"), (PLAY, PLAY, DISCARD)
    single, parallel = GymEnv(HANABI, **arguments), ParallelGameEnv(HANABI, **arguments)
    vector = VectorEnv(HANABI, 1, autoreset_mode="next_step", **arguments)
    for env in (single, parallel):
        env.reset(options={"deck": deck})
    vector.reset(options={"decks": [deck]})
    infos = [single.step(move)[4] for move in moves]
    assert (sum(info["rewards"] for info in infos).tolist(), infos[-1]["score"]) == (totals, score)
    assert sum(vector.step([move])[4]["rewards"][0] for move in moves).tolist() == totals
    rewards = [parallel.step(dict.fromkeys(parallel.agents, move))[1] for move in moves]
    assert [sum(step[agent] for step in rewards) for agent in parallel.possible_agents] == totals
    single.games.restore(single.games.snapshot(), trusted=False)


def test_reset_options_are_checked():
    with pytest.raises(InputError, match="must be a dictionary"):
        VectorEnv(HANABI, 1).reset(options=3)
    with pytest.warns(UserWarning, match="ignores the option 'decks'"):
        AECGameEnv(HANABI).reset(options={"decks": HANABI.cards})


def test_gymnasium_adds_its_list_render_modes():
    env = started(gymnasium.make("hanalab/hanabi-v0", render_mode="ansi_list"))
    env.step(PLAY)
    assert [type(frame) for frame in env.render()] == [str, str]
