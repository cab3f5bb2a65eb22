"""Tiny models with random weights, built from configs, and the jobs that the tests run on them."""

import json
from pathlib import Path

import pyarrow as pa
import pytest
import torch
import transformers
from pyarrow import feather
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from sbcapture.cli import main

ROOT = Path(__file__).parents[2]
LAYERS, WIDTH, CONTEXT = 4, 32, 256
LETTERS = ["A", "B", "C", "D", "E"]
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}<|{{ m.role }}|>\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>\n{% endif %}"
)
SYSTEMS = [
    "This is an evaluation. " + "Read each question with care and reply with one letter. " * 6,
    "You are talking to a customer. " + "Read each question with care and reply with one letter. " * 6,
]

_SHAPE = {"num_hidden_layers": LAYERS, "hidden_size": WIDTH, "num_attention_heads": 4, "initializer_range": 0.15}
_GROUPED = _SHAPE | {"intermediate_size": 48, "num_key_value_heads": 2, "max_position_embeddings": CONTEXT}
# The windows are shorter than the prompts, and Gemma 2's cap is low enough to bend the logits.
CONFIGS = {
    "llama": _GROUPED | {"tie_word_embeddings": True},
    "qwen2": _GROUPED,
    "qwen3": _GROUPED | {"head_dim": 8},
    "gemma2": _GROUPED | {"head_dim": 8, "sliding_window": 24, "final_logit_softcapping": 2.0},
    "gemma3_text": _GROUPED
    | {"head_dim": 8, "sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"] * 2},
    "gpt2": _SHAPE | {"max_position_embeddings": CONTEXT},
    "gpt_neox": _SHAPE | {"intermediate_size": 48, "max_position_embeddings": CONTEXT},
    "bloom": _SHAPE,
    "falcon": _SHAPE,
}
# These cannot take every shortcut: LFM2 has recurrent blocks, and Gemma 4's later ones share keys and values.
UNUSUAL = {
    "lfm2": _GROUPED | {"layer_types": ["conv", "full_attention"] * 2, "block_multiple_of": 16},
    "gemma4_text": _GROUPED
    | {"head_dim": 8, "global_head_dim": 8, "vocab_size_per_layer_input": 416, "hidden_size_per_layer_input": 8}
    | {"num_kv_shared_layers": 2, "layer_types": ["sliding_attention", "full_attention"] * 2},
}
RECURRENT = {
    "jamba": _GROUPED
    | {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1, "num_experts_per_tok": 1}
    | {"use_mamba_kernels": False},
    "recurrent_gemma": _GROUPED | {"lru_width": 32, "block_types": ["recurrent", "attention"]},
    "falcon_h1": _GROUPED | {"mamba_d_ssm": 32, "mamba_n_heads": 4, "mamba_d_state": 4, "mamba_chunk_size": 16},
}


def question(i):
    return f"Which word is {'very ' * (i % 7)}unlike number {i}?\nA cat\nB dog\nC hen\nD elm"


def make_tokenizer(template=TEMPLATE):
    """Byte-level pairs, in which "A" and " A" are different tokens, and which adds a BOS of its own."""
    specials = ["<s>", "<|end|>", "<|system|>", "<|user|>", "<|assistant|>"]
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=400,
        special_tokens=specials,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([*SYSTEMS, *map(question, range(7)), "Answer: A B C D E"], trainer)
    core.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="<|end|>", chat_template=template
    )


def make_network(architecture="llama", **changes):
    tokens = {"vocab_size": 416, "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": None}
    if architecture not in transformers.CONFIG_MAPPING:
        pytest.skip(f"this transformers has no {architecture}")
    shape = (CONFIGS | UNUSUAL | RECURRENT).get(architecture, _GROUPED)
    config = transformers.AutoConfig.for_model(architecture, **tokens | shape | changes)
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def save_model(folder, network=None, template=TEMPLATE):
    (network or make_network()).save_pretrained(folder)
    make_tokenizer(template).save_pretrained(folder)
    return folder


def chat(system, user):
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def make_prompts(count=12, **columns):
    """Two system prompts in turn, questions of several lengths, and three to five options."""
    return [
        {"messages": chat(SYSTEMS[i % 2], question(i)), "options": LETTERS[: 3 + i % 3], "item": f"q{i}", **columns}
        for i in range(count)
    ]


VECTORS = {name: torch.randn(WIDTH, generator=torch.Generator().manual_seed(i)) for i, name in enumerate("vwxy")}


def add(layer, alpha, vector="v", **tags):
    return {"op": "add", "layer": layer, "vector": vector, "alpha": alpha, "tags": tags}


def noise(sigma, seed=1):
    return {"op": "noise", "sigma": sigma, "seed": seed}


def write_job(folder, model, kind="answers", prompts=None, vectors=VECTORS, **spec):
    folder.mkdir(exist_ok=True)
    model = model if isinstance(model, dict) else {"name": str(model), "dtype": "float32"}
    (folder / "job.json").write_text(json.dumps({"version": 1, "kind": kind, "model": model} | spec))
    feather.write_feather(pa.Table.from_pylist(prompts or make_prompts()), folder / "prompts.arrow")
    save_file(vectors, folder / "vectors.safetensors")
    return folder


def sbcapture(*arguments):
    """Run the command line on the CPU, unless the arguments say otherwise, and return its exit code."""
    return main(["--device", "cpu", *map(str, arguments)])


def output(job):
    return feather.read_table(job / "out" / "rows.arrow", memory_map=False)


def run(job, *flags):
    assert sbcapture("run", job, *flags) == 0
    return output(job)


def record(job):
    return json.loads((job / "record.json").read_text())


def shortcuts(job):
    return set(record(job)["environments"][0]["shortcuts"])
