"""The auxiliary task of Hu and Foerster (2020): predict what is hidden from the mover."""

from torch import Tensor, nn
from torch.nn import functional

from agents.learning.minibatch import IMPORTANCE, Minibatch, RolloutMinibatch
from agents.learning.spec import TrainingSpec
from agents.networks.base import Linear
from agents.policies import fused
from agents.policies.torch_backend import new_layer
from game_core.errors import InputError


class AuxiliaryHead(nn.Module):
    """Cross-entropy on the privileged features, which gives the network a signal on every step."""

    reads_observation = False
    capturable = vmappable = weighs_importance = True

    def __init__(self, spec: TrainingSpec, coef: float) -> None:
        super().__init__()
        self._coef, self._hardware = coef, spec.hardware
        self.head = new_layer(Linear(spec.features, spec.game.privileged_layout.size, hidden=False))

    def forward(self, batch: Minibatch) -> Tensor:
        if not isinstance(batch, RolloutMinibatch):
            raise InputError("the loss 'auxiliary' needs an on-policy algorithm")
        with self._hardware.autocast():
            logits = fused.linear(self.head, batch.hidden)
        weights = batch.targets[IMPORTANCE][:, None] if IMPORTANCE in batch.targets else None
        error = functional.binary_cross_entropy_with_logits(
            logits.float(), batch.privileged, weights
        )
        return self._coef * error
