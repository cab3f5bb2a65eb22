"""Write small random autoencoders, and what their own libraries make of the same inputs.

Run in this folder, with sae-lens and eai-sparsify installed (last run: 6.57.2 and 1.3.3), and
with SPARSIFY_DISABLE_TRITON=1 where there is no GPU.
Each folder gets the library's files and expected.safetensors: inputs, features, reconstruction.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import sae_lens
import sparsify
import torch
from safetensors.torch import save_file

WIDTH, FEATURES, ROWS = 7, 19, 12
TOPK = {"architecture": "topk", "k": 4}
SAELENS: dict[str, dict[str, Any]] = {
    "relu": {
        "architecture": "standard",
        "metadata": {"hook_name": "blocks.7.hook_resid_post"},
    },
    "relu-uncentred": {"architecture": "standard", "apply_b_dec_to_input": False},
    "relu-constant-norm": {
        "architecture": "standard",
        "normalize_activations": "constant_norm_rescale",
    },
    "topk": TOPK,
    "topk-rescaled": TOPK | {"rescale_acts_by_decoder_norm": True},
    "topk-layer-norm": TOPK | {"normalize_activations": "layer_norm"},
    "jumprelu": {"architecture": "jumprelu"},
    "gated": {"architecture": "gated"},
}


def randomise(module: torch.nn.Module) -> None:
    for parameter in module.parameters():
        parameter.normal_()


def record(folder: Path, encode: Any, decode: Any) -> None:
    inputs = 2 * torch.randn(ROWS, WIDTH) + 1
    features = encode(inputs)
    tensors = {
        "inputs": inputs,
        "features": features,
        "reconstruction": decode(features),
    }
    save_file(tensors, folder / "expected.safetensors")


def random_saelens(config: dict[str, Any]) -> Any:
    sae = sae_lens.SAE.from_dict({"d_in": WIDTH, "d_sae": FEATURES} | config)
    randomise(sae)
    return sae


def write_saelens(folder: Path, config: dict[str, Any], saved: dict[str, Any] | None = None) -> None:
    random_saelens(config).save_model(folder)
    if saved:
        (folder / "cfg.json").write_text(json.dumps(saved))
    sae = sae_lens.SAE.load_from_disk(folder)
    record(folder, sae.encode, sae.decode)


def write_gemma_scope(folder: Path) -> None:
    sae = random_saelens({"architecture": "jumprelu", "apply_b_dec_to_input": False})
    folder.mkdir(exist_ok=True)
    np.savez(
        folder / "params.npz",
        **{name: value.numpy() for name, value in sae.state_dict().items()},
    )
    record(folder, sae.encode, sae.decode)


def write_sparsify(folder: Path) -> None:
    sae = sparsify.SparseCoder(WIDTH, sparsify.SparseCoderConfig(num_latents=FEATURES, k=4))
    randomise(sae)
    sae.save_to_disk(folder)

    def encode(inputs: torch.Tensor) -> torch.Tensor:
        values, indices, _ = sae.encode(inputs)
        return torch.zeros(ROWS, FEATURES).scatter(1, indices, values)

    record(folder, encode, lambda features: sae.decode(*features.topk(4)))


@torch.no_grad()
def main() -> None:
    torch.manual_seed(1)
    for name, config in SAELENS.items():
        write_saelens(Path(name), config)
    before_version_6 = {
        "d_in": WIDTH,
        "d_sae": FEATURES,
        "dtype": "float32",
        "hook_point": "blocks.3.hook_resid_pre",
        "activation_fn_str": "topk",
        "activation_fn_kwargs": {"k": 4},
        "normalize_activations": False,
    }
    write_saelens(Path("topk-old-config"), TOPK, before_version_6)
    write_gemma_scope(Path("gemma-scope"))
    write_sparsify(Path("layers.5"))


if __name__ == "__main__":
    main()
