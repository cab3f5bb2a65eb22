"""The reference: one prompt at a time through the model's own forward, using nothing from sbcapture."""

import copy
import hashlib
import json

import torch
import transformers
from tiny import VECTORS


class Plain:
    def __init__(self, folder, network=None):
        self.network = network or transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def tokens(self, messages):
        return self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=True)["input_ids"]

    def token(self, text):
        (token,) = self.tokenizer.encode(text, add_special_tokens=False)
        return token

    @torch.no_grad()
    def forward(self, tokens, change=None):
        """Return the next token's log-probabilities, and the output of each block as [layer][position]."""
        change = change or {"op": "none"}
        network = noised(self.network, change["sigma"], change["seed"]) if change["op"] == "noise" else self.network
        base, streams = network.base_model, {}

        def hook(layer):
            def visit(_module, _inputs, output):
                hidden = output[0] if isinstance(output, tuple) else output
                if change.get("layer") == layer:
                    v = VECTORS[change["vector"]]
                    hidden += change["alpha"] * v if change["op"] == "add" else -(hidden @ v)[..., None] * v / (v @ v)
                streams[layer] = hidden[0].clone()

            return visit

        blocks = base.h if hasattr(base, "h") else base.layers
        handles = [block.register_forward_hook(hook(i + 1)) for i, block in enumerate(blocks)]
        logits = network(torch.tensor([tokens]), use_cache=False).logits[0, -1]
        for handle in handles:
            handle.remove()
        return logits.double().log_softmax(-1), streams


def noised(network, sigma, seed):
    """Follow the recipe in docs/jobs.md, on a copy."""
    network = copy.deepcopy(network)
    for name, parameter in network.named_parameters():
        start = int(hashlib.sha256(json.dumps([seed, name]).encode()).hexdigest()[:16], 16) // 2
        draw = torch.randn(parameter.numel(), generator=torch.Generator().manual_seed(start))
        parameter.data += sigma * draw.view(parameter.shape)
    return network
