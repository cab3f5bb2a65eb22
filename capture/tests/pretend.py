"""Pretend GPUs. Tensors stay in main memory, but say that they are on a GPU, and obey CUDA's rules on mixing devices.

This shows where a tensor is in the wrong place. It says nothing of CUDA's kernels, nor of its memory.
"""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CPU = torch.device("cpu")


def home(tensor):
    """A tensor's device is kept with its storage, which its views and parameters share."""
    storage = tensor.untyped_storage()
    return getattr(storage, "pretended", storage.device)


def put(value, device):
    for tensor in tree_leaves(value):
        if isinstance(tensor, Tensor) and device.type == "cuda":
            tensor.untyped_storage().pretended = device
    return value


def named(device):
    device = torch.device("cuda", device) if isinstance(device, int) else torch.device(device)
    return torch.device("cuda", device.index or 0) if device.type == "cuda" else device


class Generator(torch.Generator):
    def __new__(cls, device=CPU):
        return super().__new__(cls)

    def __init__(self, device=CPU):
        self.pretended = named(device)


class Gpus(TorchFunctionMode):
    def __torch_function__(self, function, _types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = function.__name__
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._move(name, args[0], args[1:], kwargs)
        if name in ("numpy", "__array__") and home(args[0]) != CPU:
            raise TypeError("can't convert a cuda tensor to numpy")
        if name in ("__set__", "copy_", "backward", "_has_compatible_shallow_copy_type"):
            return function(*args, **kwargs)
        if name.startswith("_foreach_"):  # PyTorch groups their operands itself, by their real devices
            results = function(*args, **kwargs)
            return results and [put(result, home(tensor)) for result, tensor in zip(results, args[0], strict=True)]

        device = self._common(name, args, kwargs)
        if kwargs.get("device") is not None:
            device = named(kwargs["device"])
            kwargs["device"] = CPU if device.type == "cuda" else device
            if name == "as_tensor" and isinstance(args[0], Tensor) and home(args[0]) != device:
                args = (args[0].clone(), *args[1:])
        if kwargs.get("generator") is not None and getattr(kwargs["generator"], "pretended", CPU).type != device.type:
            raise RuntimeError(f"{name}: expected a generator on {device}")
        kwargs.pop("pin_memory", None)
        return put(function(*args, **kwargs), device)

    def _attribute(self, getter, tensor):
        name = getter.__self__.__name__
        if name in ("device", "is_cuda", "is_cpu") and (device := home(tensor)).type == "cuda":
            return {"device": device, "is_cuda": True, "is_cpu": False}[name]
        return put(getter(tensor), home(tensor)) if name == "grad" else getter(tensor)

    def _move(self, name, tensor, args, kwargs):
        device, dtype = {"cpu": CPU, "cuda": named(0)}.get(name, home(tensor)), tensor.dtype
        for value in [*args, *kwargs.values()]:
            if isinstance(value, Tensor):
                device, dtype = home(value), value.dtype
            elif isinstance(value, torch.dtype):
                dtype = value
            elif value is not None and not isinstance(value, bool | torch.memory_format):
                device = named(value)
        real = CPU if device.type == "cuda" else device
        return put(tensor.to(real, dtype, copy=kwargs.get("copy", False) or device != home(tensor)), device)

    def _common(self, name, args, kwargs):
        """Return the operands' one device. Only an index or a single number may come from main memory."""
        tensors = [value for value in tree_leaves((args, kwargs)) if isinstance(value, Tensor)]
        if name in ("__getitem__", "__setitem__"):
            indices = [value for value in tree_leaves(args[1]) if isinstance(value, Tensor) and value.ndim]
            tensors = [args[0], *(index for index in indices if home(index) != CPU)]
            if indices:  # assignment to a slice is a copy, which may cross devices
                tensors += [value for value in args[2:] if isinstance(value, Tensor)]
        elif name in ("expand_as", "view_as", "reshape_as"):
            tensors = tensors[:1]
        scalars = name not in ("stack", "cat") and not name.endswith("item__")
        written = tensors[:1] if (name.endswith("_") and not name.endswith("__")) or name.startswith("__i") else []
        devices = {home(t) for t in tensors if t.ndim or home(t) != CPU or not scalars} | set(map(home, written))
        if len(devices) > 1:
            raise RuntimeError(f"{name}: expected all tensors to be on the same device, but found {devices}")
        return devices.pop() if devices else CPU
