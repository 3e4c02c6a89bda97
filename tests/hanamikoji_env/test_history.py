import hanamikoji_env
from hanamikoji_env.config import COMPETITION, SECRET
from hanamikoji_env.observation.history import CARD, DRAWN, KIND, PAIRED, PLAYER, TAKEN, UNSEEN


def test_two_turns_by_hand():
    games = hanamikoji_env.batch(1, encoding="history")
    games.reset(decks=[games.game.cards])  # Seat 1 is dealt D3 D3 E3 E3 E3 F4.
    ids = {games.game.action_name(a): a for a in range(games.game.actions.size)}

    def moves(seat):
        return games.layout.view(games.observe(seat)[0], "moves")[:3].tolist()

    for name in ("secret B2", "competition D3 E3 | E3 F4"):
        games.step([ids[name]])
    assert moves(0) == [
        [PLAYER + 1, KIND + COMPETITION, UNSEEN, PAIRED + 3, PAIRED + 4, CARD + 4, CARD + 5],
        [PLAYER, KIND + SECRET, 0, CARD + 1, 0, 0, 0],
        [0] * 7,
    ]
    games.step([ids["take E3 F4"]])
    assert moves(1) == [
        [PLAYER + 1, 0, UNSEEN, 0, 0, 0, 0],
        [PLAYER, KIND + COMPETITION, DRAWN + 5, TAKEN + 4, TAKEN + 5, CARD + 3, CARD + 4],
        [PLAYER + 1, KIND + SECRET, 0, UNSEEN, 0, 0, 0],
    ]
    hand = games.layout.view(games.observe(1)[0], "hand")
    assert hand.tolist() == [CARD + 3, CARD + 4, CARD + 5, 0, 0, 0, 0]
