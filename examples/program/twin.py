"""The bot of `bot.cpp` as a class with the Hanabi Learning Environment's methods.

hanalab eval twin:Twin
"""


class Twin:
    def __init__(self, config):
        pass

    def act(self, observation):
        if observation["current_player_offset"] != 0:
            return None
        for slot, hints in enumerate(observation["card_knowledge"][0]):
            if hints != {"color": None, "rank": None} and observation["life_tokens"] > 1:
                return {"action_type": "PLAY", "card_index": slot}
        for rank in range(5 if observation["information_tokens"] else 0):
            cards = [card for card in observation["observed_hands"][1] if card["rank"] == rank]
            if len(cards) == 1 and observation["fireworks"][cards[0]["color"]] == rank:
                return {"action_type": "REVEAL_RANK", "target_offset": 1, "rank": rank}
        legal = observation["legal_moves_as_int"]
        return 0 if 0 in legal else max(legal)
