"""The loss, and its gradient as one replayable CUDA graph."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from network_file import CENTIPAWNS_PER_UNIT, PAIRS
from training.features import Encoder
from training.model import Model
from training.records import WIN, results, scores

SIGMOID_CENTIPAWNS = 300
# The sigmoid is flat for great leads, so a little of the plain error keeps those in order.
LINEAR_WEIGHT = 0.008
LINEAR_FROM = 100 / CENTIPAWNS_PER_UNIT
# The CPU skips products that are zero.
ACTIVITY_WEIGHT = 0.006

VALIDATION_BATCH = 1 << 16
GRAPH_WARM_UP_STEPS = 3


@dataclass(frozen=True)
class Objective:
    encoder: Encoder
    dtype: torch.dtype
    result_weight: float

    def targets(self, records: Tensor) -> Tensor:
        by_score = torch.sigmoid(scores(records).float() / SIGMOID_CENTIPAWNS)
        return torch.lerp(by_score, results(records).float() / WIN, self.result_weight)

    def losses(self, model: Model, records: Tensor) -> tuple[Tensor, Tensor]:
        """The loss that is reported, and what training adds to it."""
        predicted, activity = model(self.encoder.encode(records), self.dtype)
        chances = torch.sigmoid(predicted * (CENTIPAWNS_PER_UNIT / SIGMOID_CENTIPAWNS))
        wanted = scores(records).float() / CENTIPAWNS_PER_UNIT
        linear = functional.huber_loss(predicted, wanted, delta=LINEAR_FROM)
        penalty = LINEAR_WEIGHT * (1 - self.result_weight) * linear + ACTIVITY_WEIGHT * activity
        return functional.mse_loss(chances, self.targets(records)), penalty

    def validation_loss(self, model: Model, records: Tensor) -> float:
        with torch.no_grad():
            parts = torch.split(records, VALIDATION_BATCH)
            sums = [self.losses(model, part)[0] * len(part) for part in parts]
        return float(torch.stack(sums).sum()) / len(records)

    def active_shares(self, model: Model, records: Tensor) -> Tensor:
        """For each pair of neurons, how often its product is not zero."""
        with torch.no_grad():
            sample = records[:: len(records) // VALIDATION_BATCH + 1].contiguous()
            products = model.products(self.encoder.encode(sample), self.dtype)
        return (products.view(-1, PAIRS) > 0).float().mean(dim=0)

    def backward(self, model: Model, records: Tensor) -> Tensor:
        """Sets the model's gradients, and returns the loss."""
        model.zero_grad(set_to_none=True)
        loss, penalty = self.losses(model, records)
        torch.autograd.backward(loss + penalty)
        return loss.detach()


class CapturedBackward:
    """Objective.backward in one launch. Each replay overwrites the same gradients and loss."""

    def __init__(self, objective: Objective, model: Model, example: Tensor) -> None:
        self._objective = objective  # the graph reads its tables
        self._records = example.clone()
        # Libraries set themselves up on first use, which must not happen during the capture.
        stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(GRAPH_WARM_UP_STEPS):
                objective.backward(model, self._records)
        torch.cuda.current_stream().wait_stream(stream)
        model.zero_grad(set_to_none=True)
        self._graph = torch.cuda.CUDAGraph()
        # The thread that reads positions may pin memory meanwhile.
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._loss = objective.backward(model, self._records)

    def __call__(self, records: Tensor) -> Tensor:
        self._records.copy_(records)
        self._graph.replay()
        return self._loss
