"""The metrics of one update, which are summed on the device that computes them."""

import torch
from torch import Tensor


class Means(dict[str, Tensor]):
    """Weighted means by name, each held as a weighted sum and the sum of the weights."""

    def add(self, name: str, value: Tensor, weight: Tensor | int = 1) -> None:
        """Note a number, or a vector with one for each member of a population."""
        if name not in self:
            self[name] = value.new_zeros(*value.shape, 2)
        total, weights = self[name].unbind(-1)
        total += (value * weight).to(total.device)
        weights += weight

    def merge(self, other: dict[str, Tensor]) -> None:
        for name, sums in other.items():
            if name not in self:
                self[name] = torch.zeros_like(sums)
            self[name] += sums

    def read(self, member: int = 0) -> dict[str, float]:
        """The means so far, for which a GPU is waited for once. Their sums then start again."""
        own = {name: sums.view(-1, 2)[member] for name, sums in self.items()}
        near = dict(own)
        if far := {name: pair for name, pair in own.items() if not pair.is_cpu}:
            near.update(zip(far, torch.stack([*far.values()]).cpu(), strict=True))
        pairs = {name: pair.tolist() for name, pair in near.items()}
        for pair in own.values():
            pair.zero_()
        return {name: total / weights for name, (total, weights) in pairs.items() if weights}
