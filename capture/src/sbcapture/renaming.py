"""Fits an adapter to a model that calls its language model by another name.

A model that also sees images can be loaded whole or as its language model alone, and an adapter's names are those
of whichever it was trained on.
"""

import copy
from pathlib import Path
from typing import Any

import peft
from peft.tuners.tuners_utils import check_target_module_exists
from peft.utils.other import get_pattern_key
from safetensors.torch import save_file

from .hub import Location

WRAPPER = "base_model.model."  # before each name in an adapter's file
# Where the language model's body and its output layer are: in the whole model, as transformers 5 and 4 have it; alone.
LAYOUTS = {"model.language_model.": "lm_head", "language_model.model.": "language_model.lm_head", "model.": "lm_head"}


def rename(adapter: Location, network: Any, folder: Path) -> bool:
    """If the adapter's names are not the network's, write a copy that has them into folder, and say so."""
    stored = peft.load_peft_weights(adapter.path, device="cpu", **adapter.pinned)
    weights = {name.removeprefix(WRAPPER): weight for name, weight in stored.items()}
    modules = [name for name, _ in network.named_modules()]
    theirs, ours = _body(list(weights)), _body(modules)
    if theirs is None or ours is None or theirs == ours:
        return False
    config = peft.PeftConfig.from_pretrained(adapter.path, **adapter.pinned)
    # Text never passes through the vision tower, so its weights are left out.
    renamed = {new: weight for name, weight in weights.items() if (new := _moved(name, theirs, ours))}
    save_file(
        {WRAPPER + name: w.contiguous().clone() for name, w in renamed.items()}, folder / "adapter_model.safetensors"
    )
    _retargeted(config, {name: old for name in modules if (old := _moved(name, ours, theirs))}).save_pretrained(folder)
    return True


def _body(names: list[str]) -> str | None:
    return next((body for body in LAYOUTS if any(name.startswith(f"{body}layers.") for name in names)), None)


def _moved(name: str, source: str, target: str) -> str | None:
    """Return the name in the target's layout, or None for what is no part of the language model."""
    for old, new in [(source, target), (LAYOUTS[source], LAYOUTS[target])]:
        if name.startswith(old):
            return new + name.removeprefix(old)
    return None


def _retargeted(config: Any, old_names: dict[str, str]) -> Any:
    """Spell out what the config's patterns made of each module under its old name."""
    new = copy.copy(config)
    new.target_modules = [name for name, old in old_names.items() if check_target_module_exists(config, old)]
    new.exclude_modules = new.layers_to_transform = new.layers_pattern = None
    for setting in ("rank_pattern", "alpha_pattern"):
        patterns = getattr(config, setting, None) or {}
        keys = {name: get_pattern_key(list(patterns), old) for name, old in old_names.items()}
        setattr(new, setting, {name: patterns[key] for name, key in keys.items() if key in patterns})
    return new
