"""The hooks. Each is a context manager, so none outlives its forward pass."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from .intervention import Intervention

VOCABULARY_SLICE = 16_384  # rows of the output matrix that are held in float32 at once


def stream(output: Any) -> Tensor:
    """Return the residual stream from a block's output, which some architectures wrap in a tuple."""
    return output if isinstance(output, Tensor) else output[0]


def _with_stream(output: Any, hidden: Tensor) -> Any:
    return hidden if isinstance(output, Tensor) else (hidden, *output[1:])


def shift(change: Intervention, layer: int, donated: Tensor | None, hidden: Tensor) -> Tensor:
    """Return what change adds to the float32 stream at one of its layers."""
    if donated is not None:
        difference = donated.to(hidden.device) - hidden
        if change.op == "patch":
            return difference
        read, write = (basis.to(hidden.device) for basis in change.bases)
        return (difference @ read.T) @ write
    vector = change.vectors[change.layers.index(layer)].to(hidden.device)
    if change.op == "add":
        return (change.alpha * vector).expand_as(hidden)
    unit = (vector.double() / vector.double().norm()).float()
    return -(hidden @ unit).unsqueeze(-1) * unit


def at(values: Tensor, positions: Tensor) -> Tensor:
    """Pick one position from each row of a batch."""
    return values[torch.arange(len(positions), device=values.device), positions.to(values.device)]


def steering(
    block: nn.Module,
    shift_of: Callable[[Tensor], Tensor],
    where: Tensor | None,
    last: Tensor,
    products: list[Tensor] | None,
) -> AbstractContextManager[Any]:
    """Shift the stream at the marked tokens, or at all, and round it once to its own dtype.

    At each row's last token, note any products of the intended and the applied shift, for shift_evidence.
    """

    def hook(_module: nn.Module, _inputs: Any, output: Any) -> Any:
        before = stream(output)
        exact = before.float()
        shifted = shift_of(exact)
        if where is not None:
            shifted = shifted.where(where.to(exact.device)[..., None], 0)
        after = (exact + shifted).to(before.dtype)
        if products is not None:
            intended, applied = at(shifted, last).double(), at(after, last).double() - at(before, last).double()
            pairs = (intended, intended), (applied, applied), (intended, applied)
            products.append(torch.stack([(a * b).sum(-1) for a, b in pairs], dim=-1).to(last.device))
        return _with_stream(output, after)

    return block.register_forward_hook(hook)


def shift_evidence(products: list[Tensor]) -> Tensor:
    """Return the intended and the applied norm and their cosine, with the layers' shifts laid end to end."""
    intended, applied, product = torch.stack(products).sum(0).T
    return torch.stack([intended.sqrt(), applied.sqrt(), product / (intended * applied).sqrt()], dim=-1)


def watching(block: nn.Module, see: Callable[[Any], None]) -> AbstractContextManager[Any]:
    """Show see the block's output, as earlier hooks left it."""
    return block.register_forward_hook(lambda _module, _inputs, output: see(output))


@contextmanager
def each_pass(network: nn.Module, hooks_for: Callable[[dict[str, Any]], ExitStack]) -> Iterator[None]:
    """Give each forward pass that another's code makes its own hooks, chosen from its named arguments."""
    with ExitStack() as current:

        def begin(_network: nn.Module, _inputs: Any, arguments: dict[str, Any]) -> None:
            current.close()
            current.enter_context(hooks_for(arguments))

        with network.register_forward_pre_hook(begin, with_kwargs=True):
            yield


@contextmanager
def stopping(block: nn.Module) -> Iterator[None]:
    """End the forward pass, and the body of the with statement, after the block."""

    class Stop(Exception):
        pass

    def stop(_output: Any) -> None:
        raise Stop

    try:
        with watching(block, stop):
            yield
    except Stop:
        pass


@contextmanager
def replaying(blocks: Iterable[nn.Module], output: Any) -> Iterator[None]:
    """Make the blocks return a recorded output. Their hooks still run."""
    with ExitStack() as stack:
        for block in blocks:
            if "forward" in vars(block):  # under a device map, accelerate has put its own there
                stack.callback(setattr, block, "forward", block.forward)
            else:
                stack.callback(delattr, block, "forward")
            block.forward = lambda *_args, **_kwargs: output
        yield


def last_only(head: nn.Module, last: Tensor) -> AbstractContextManager[Any]:
    """Give the output layer one position a row. The model's own forward goes on to cap or scale the logits."""
    return head.register_forward_pre_hook(lambda _module, inputs: (at(inputs[0], last).unsqueeze(1), *inputs[1:]))


def only_columns(head: nn.Module, columns: slice) -> AbstractContextManager[Any]:
    """Spare the output layer the positions whose logits nothing reads."""
    return head.register_forward_pre_hook(lambda _module, inputs: (inputs[0][:, columns], *inputs[1:]))


def only_places(head: nn.Module, rows: list[int], columns: list[int]) -> AbstractContextManager[Any]:
    """Give the output layer those tokens alone, as one row."""
    return head.register_forward_pre_hook(lambda _module, inputs: (inputs[0][rows, columns][None], *inputs[1:]))


def tail_only(block: nn.Module, last: Tensor) -> AbstractContextManager[Any]:
    """Run the last block at one position a row, but for its keys and values. The others get copies: none is read."""
    widths: list[int] = []

    def narrow(values: Tensor) -> Tensor:
        widths.append(values.shape[1])
        return at(values, last).unsqueeze(1)

    parts = ("mlp", "self_attn.q_proj", "self_attn.o_proj")
    return _around(block, parts, narrow, lambda values: values.repeat(1, widths.pop(), 1))


def packed(
    block: nn.Module, distinct: Tensor, spread: Tensor, parts: tuple[str, ...] = ("mlp",)
) -> AbstractContextManager[Any]:
    """Run parts of the block on the distinct tokens alone, as one row. See Batch.packing. "" names the whole."""
    return _around(
        block,
        parts,
        lambda values: values.flatten(0, 1).index_select(0, distinct.to(values.device))[None],
        lambda values: values[0].index_select(0, spread.flatten().to(values.device)).unflatten(0, spread.shape),
    )


@contextmanager
def _around(
    block: nn.Module, parts: tuple[str, ...], narrow: Callable[[Tensor], Tensor], widen: Callable[[Tensor], Tensor]
) -> Iterator[None]:
    """Give only some tokens to those of the parts that the block has. Each must take every token by itself."""

    def restore(_part: nn.Module, _inputs: Any, output: Any) -> Any:
        return _with_stream(output, widen(stream(output)))

    with ExitStack() as stack:
        for name, part in block.named_modules():
            if name in parts:
                stack.enter_context(part.register_forward_pre_hook(lambda _, inputs: tuple(map(narrow, inputs))))
                stack.enter_context(part.register_forward_hook(restore))
        yield


def float32_logits(head: nn.Module) -> AbstractContextManager[Any]:
    """Redo the output layer in float32: bfloat16 logits near 20 are 0.125 apart, so options tie."""

    def hook(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
        if output.dtype == torch.float32 or type(module) is not nn.Linear:
            return output
        hidden = inputs[0].to(module.weight.device, torch.float32)
        logits = torch.cat([hidden @ rows.float().T for rows in module.weight.split(VOCABULARY_SLICE)], dim=-1)
        return logits if module.bias is None else logits + module.bias.float()

    # Under an adapter that is not merged, the adapter's part is then added in float32 too.
    return getattr(head, "base_layer", head).register_forward_hook(hook)
