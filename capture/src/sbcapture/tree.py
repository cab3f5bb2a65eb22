"""Runs training examples as one tree of tokens, so that what they begin with in common runs once.

The tree is laid out as a single sequence. Each token keeps its place in its own example, and attends
to its ancestors alone. That pays on a CPU, where the cost is the number of tokens.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from . import hooks
from .encode import Encoded
from .engine import Engine
from .layout import Batch, Row
from .precision import in_float32
from .verify import TOLERANCE, gap

MOST_TOKENS = 512  # attention grows with the square


class Tree:
    def __init__(self, examples: Sequence[Encoded]) -> None:
        self._nodes: dict[tuple[int, int], int] = {}  # (parent, token) → its index in the sequence
        self._ends = []
        for example in examples:
            path = [-1]
            for token in example.taught:
                path.append(self._nodes.setdefault((path[-1], token), len(self._nodes)))
            self._ends += path[len(example.tokens) :]

    def __len__(self) -> int:
        return len(self._nodes)

    def logprobs(self, engine: Engine) -> Tensor:
        """Return the log-probabilities before each token of each example's target."""
        network = engine.model.network
        sees = torch.eye(len(self), dtype=torch.bool)
        for node, (parent, _) in enumerate(self._nodes):
            if parent >= 0:
                sees[node] |= sees[parent]
        mask = torch.zeros(sees.shape, dtype=network.dtype).masked_fill(~sees, torch.finfo(network.dtype).min)
        head = network.get_output_embeddings()
        with hooks.only_places(head, [0] * len(self._ends), self._ends), hooks.float32_logits(head):
            output = network(
                input_ids=torch.tensor([[token for _, token in self._nodes]]),
                position_ids=sees.sum(1)[None] - 1,
                attention_mask=mask[None, None],
                use_cache=False,
            )
        return output.logits[0].float().log_softmax(-1)


def trees_work(engine: Engine, prompts: Sequence[Encoded]) -> bool:
    """Compare a tree with plain passes: a model may ignore the mask or the positions, or have a sliding window."""
    sample = [prompts[0], max(prompts[1:] or prompts, key=lambda prompt: len(prompt.taught))]
    if engine.model.device.type != "cpu" or len(tree := Tree(sample)) > MOST_TOKENS:
        return False
    model = engine.model
    try:
        with torch.no_grad(), in_float32(model.network, model.blocks):
            plain = [target_logprobs(engine, Batch.of([Row(p.taught, 0, p)], model.device)) for p in sample]
            return gap(tree.logprobs(engine), torch.cat(plain)) <= TOLERANCE[torch.float32]
    except Exception:  # an architecture may refuse the mask in any way
        return False


def target_logprobs(engine: Engine, batch: Batch) -> Tensor:
    """Return for a padded batch what Tree.logprobs does."""
    places = [(i, c) for i, row in enumerate(batch.rows) for c in range(len(row.prompt.tokens) - 1, len(row.tokens))]
    return engine.logprobs_at(batch, [i for i, _ in places], [column for _, column in places])
