import numpy as np
from numpy.testing import assert_array_equal

from agents.bots.uniform import Uniform


class Counter(Uniform):
    """Counts the positions that it meets, and checks the count against the game's."""

    memory_dtype = np.int64

    def act(self, observation, action_mask, memory, streams):
        self.watch(observation, memory, streams)
        return super().act(observation, action_mask, memory, streams)

    def watch(self, observation, memory, streams):
        assert_array_equal(memory, observation["turn"])
        memory += 1
