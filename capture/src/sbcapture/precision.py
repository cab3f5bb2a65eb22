"""Keeps float32 arithmetic exact, and lends it to a model whose weights have fewer bits."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn


def forbid_tf32() -> None:
    """TF32 keeps 10 bits of float32's 23. Some containers switch it on, and PyTorch does for convolutions."""
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"  # which NVIDIA's libraries heed whatever PyTorch asks of them
    torch.set_float32_matmul_precision("highest")
    torch.backends.cudnn.allow_tf32 = False


def allows_tf32() -> bool:
    return bool(torch.backends.cuda.matmul.allow_tf32 or torch.backends.cudnn.allow_tf32)


def forbid_repacking(network: nn.Module) -> None:
    """Keep bitsandbytes from rewriting 4-bit weights at their first use, as it does given AVX-512 bfloat16.

    The kernel for that layout rounds to bfloat16 whatever the dtype and passes no gradient, and listing the weights,
    as peft does, rewrites them once more.
    """
    for module in network.modules():
        if hasattr(module, "support_avx512bf16_for_cpu"):
            setattr(module, "support_avx512bf16_for_cpu", False)  # noqa: B010 (a Module is typed to take only tensors)


@contextmanager
def in_float32(network: nn.Module, blocks: nn.ModuleList) -> Iterator[None]:
    """Run the network in float32. To spare memory, a block's weights are converted only while it runs."""
    inside = set(blocks.parameters())
    with ExitStack() as stack:
        stack.enter_context(_widened(weight for weight in network.parameters() if weight not in inside))
        running = stack.enter_context(ExitStack())

        def begin(block: nn.Module, _inputs: Any) -> None:
            running.close()
            running.enter_context(_widened(block.parameters()))

        for block in blocks:
            stack.enter_context(block.register_forward_pre_hook(begin))
        yield


@contextmanager
def _widened(weights: Iterable[nn.Parameter]) -> Iterator[None]:
    originals = {weight: weight.data for weight in weights if weight.is_floating_point()}
    try:
        with torch.inference_mode(False):  # a parameter may not take a tensor that was made in that mode
            for weight, original in originals.items():
                weight.data = original.float()
        yield
    finally:
        for weight, original in originals.items():
            weight.data = original
