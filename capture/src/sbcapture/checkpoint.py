"""Lets training that was stopped go on from where it was, and end as it would have."""

import pickle
import shutil
import time
from dataclasses import dataclass, field

import torch
from torch import nn

from .files import atomic, key
from .plan import Plan

VERSION = 1
SECONDS = 30  # between checkpoints


@dataclass
class Checkpoint:
    plan: Plan
    parameters: list[nn.Parameter]
    optimiser: torch.optim.Optimizer
    schedule: torch.optim.lr_scheduler.LRScheduler
    saved: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self._path = self.plan.job.folder / "units" / "checkpoint.pt"
        self._owner = key([VERSION, self.plan.job.hash, *self.plan.weights()])

    def resume(self) -> list[float]:
        """Restore the state, and return the losses so far. A damaged checkpoint, or another job's, gives none."""
        try:
            state = torch.load(self._path, map_location="cpu", weights_only=True)
        except (OSError, EOFError, RuntimeError, pickle.UnpicklingError):
            return []
        if state.get("owner") != self._owner or len(state["parameters"]) != len(self.parameters):
            return []
        for parameter, value in zip(self.parameters, state["parameters"], strict=True):
            parameter.data.copy_(value)
        self.optimiser.load_state_dict(state["optimiser"])
        self.schedule.load_state_dict(state["schedule"])
        return list(state["losses"])

    def save_if_due(self, losses: list[float]) -> None:
        if time.monotonic() - self.saved < SECONDS:
            return
        state = {
            "owner": self._owner,
            "parameters": [parameter.data for parameter in self.parameters],
            "optimiser": self.optimiser.state_dict(),
            "schedule": self.schedule.state_dict(),
            "losses": losses,
        }
        with atomic(self._path, self._path.parent) as path, path.open("wb") as file:
            torch.save(state, file)
        self.saved = time.monotonic()

    def remove(self) -> None:
        shutil.rmtree(self._path.parent, ignore_errors=True)
