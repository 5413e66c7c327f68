"""The loss, and its gradient as one replayable CUDA graph."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from network_file import CENTIPAWNS_PER_UNIT
from training.features import Encoder
from training.model import Model
from training.records import WIN, results, scores

VALIDATION_BATCH = 1 << 16
GRAPH_WARM_UP_STEPS = 3


@dataclass(frozen=True)
class Objective:
    encoder: Encoder
    result_weight: float

    def targets(self, records: Tensor) -> Tensor:
        by_score = torch.sigmoid(scores(records).float() / CENTIPAWNS_PER_UNIT)
        return torch.lerp(by_score, results(records).float() / WIN, self.result_weight)

    def loss(self, model: Model, records: Tensor) -> Tensor:
        predictions = torch.sigmoid(model(self.encoder.encode(records)))
        return functional.mse_loss(predictions, self.targets(records))

    def validation_loss(self, model: Model, records: Tensor) -> float:
        with torch.no_grad():
            parts = torch.split(records, VALIDATION_BATCH)
            sums = [self.loss(model, part) * len(part) for part in parts]
        return float(torch.stack(sums).sum()) / len(records)

    def backward(self, model: Model, records: Tensor) -> Tensor:
        """Sets the model's gradients, and returns the loss."""
        model.zero_grad(set_to_none=True)
        loss = self.loss(model, records)
        torch.autograd.backward(loss)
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
        with torch.cuda.graph(self._graph, stream=stream):
            self._loss = objective.backward(model, self._records)

    def __call__(self, records: Tensor) -> Tensor:
        self._records.copy_(records)
        self._graph.replay()
        return self._loss
