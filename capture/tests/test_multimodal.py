"""A model that also sees images runs on text, with an adapter that was trained with or without its vision tower."""

import peft
import pytest
import test_replies as replies
import torch
import transformers
from plain import Plain
from test_adapters import PROMPTS, ask
from test_train import train
from tiny import CONFIGS, VECTORS, add, run, save_model, sbcapture, shortcuts

from sbcapture.settings import SHORTCUTS

TEXT = CONFIGS["qwen3"] | {"vocab_size": 416, "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": None}
TOWER = {"hidden_size": 16, "intermediate_size": 16}
VISION = TOWER | {"num_hidden_layers": 4, "num_attention_heads": 2, "image_size": 16, "patch_size": 8}
ROPE = {"rope_type": "default", "rope_theta": 1e4, "partial_rotary_factor": 1.0, "mrope_section": [2, 1, 1]}
LINEAR = {f"linear_{name}": 2 for name in ("num_key_heads", "num_value_heads", "key_head_dim", "value_head_dim")}
PARTS = {
    "mistral3": (TEXT | {"model_type": "mistral"}, VISION | {"model_type": "pixtral", "head_dim": 8}),
    "qwen3_5": (
        TEXT | LINEAR | {"layer_types": ["linear_attention", "full_attention"] * 2, "rope_parameters": ROPE},
        TOWER | {"depth": 1, "num_heads": 2, "out_hidden_size": 32, "num_position_embeddings": 4},
    ),
}


def make(tmp_path, architecture):
    if architecture not in transformers.CONFIG_MAPPING:
        pytest.skip(f"this transformers has no {architecture}")
    text, vision = PARTS[architecture]
    config = transformers.AutoConfig.for_model(architecture, text_config=dict(text), vision_config=dict(vision))
    torch.manual_seed(0)
    network = transformers.AutoModelForImageTextToText.from_config(config).eval()
    return save_model(tmp_path / "model", network), network


@torch.no_grad()
def scores(folder, network):
    plain = Plain(folder, network)
    logits = [network(input_ids=torch.tensor([plain.tokens(p["messages"])])).logits[0, -1] for p in PROMPTS]
    return [row.log_softmax(-1)[plain.token("A")].item() for row in logits]


def test_mistral_3_is_steered_and_replies_and_trains(tmp_path, job):
    folder, network = make(tmp_path, "mistral3")
    assert sbcapture("describe", folder) == 0
    with network.model.language_model.layers[1].register_forward_hook(lambda _m, _i, h: h + VECTORS["v"]):
        want = scores(folder, network)
    assert run(ask(job, folder, interventions=[add(2, 1)]))["logprob_A"].to_pylist() == pytest.approx(want, abs=1e-4)
    assert shortcuts(job) == set(SHORTCUTS)
    assert run(replies.write(job, folder, [add(2, 1)], PROMPTS, max_new_tokens=2)).num_rows == len(PROMPTS)
    adapter = train(tmp_path / "train", folder, steps=2, batch=2)
    want = scores(folder, peft.PeftModel.from_pretrained(network, adapter))
    assert run(ask(job, folder, adapter))["logprob_A"].to_pylist() == pytest.approx(want, abs=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"target_modules": "all-linear"},  # the tower's too
        {"target_modules": r".*language_model.*\.(q|up)_proj", "modules_to_save": ["lm_head"]},
        {
            "target_modules": ["up_proj", "q_proj"],
            "exclude_modules": r".*language_model\.layers\.0\..*",
            "rank_pattern": {"language_model.layers.1.mlp.up_proj": 3},
            "alpha_pattern": {"language_model.layers.2.mlp.up_proj": 30},
        },
    ],
    ids=["all", "pattern", "by-layer"],
)
def test_an_adapter_of_the_whole_model_fits_its_language_model(tmp_path, job, settings):
    folder, network = make(tmp_path, "qwen3_5")
    adapted = peft.get_peft_model(network, peft.LoraConfig(r=2, init_lora_weights=False, **settings))
    adapted.save_pretrained(tmp_path / "adapter")
    got = run(ask(job, folder, tmp_path / "adapter"), "--shortcuts", "none")["logprob_A"].to_pylist()
    assert got == pytest.approx(scores(folder, network), abs=1e-4)


def test_an_adapter_of_the_language_model_fits_the_whole(tmp_path, job):
    folder, whole = make(tmp_path, "mistral3")
    network = transformers.AutoModelForCausalLM.from_config(whole.config.text_config).eval()
    network.model, network.lm_head = whole.model.language_model, whole.lm_head
    config = peft.LoraConfig(r=2, init_lora_weights=False, target_modules=["q_proj"])  # which the tower has too
    peft.get_peft_model(network, config).save_pretrained(tmp_path / "adapter")
    got = run(ask(job, folder, tmp_path / "adapter"))["logprob_A"].to_pylist()
    assert got == pytest.approx(scores(folder, network), abs=1e-4)
