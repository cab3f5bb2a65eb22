"""Quantised models: bitsandbytes' 4 bits, which run as they are, and gpt-oss's MXFP4, which is unpacked."""

import json

import pytest
import torch
import transformers
from plain import Plain
from safetensors.torch import load_file, save_file
from test_adapters import PROMPTS, ask, faint_adapter, scores
from test_train import train
from tiny import make_network, noise, record, run, save_model, sbcapture, shortcuts

from sbcapture.settings import SHORTCUTS

load = transformers.AutoModelForCausalLM.from_pretrained


@pytest.fixture(scope="module")
def four_bit(tmp_path_factory):
    """Its layers are as wide as bitsandbytes' block of 64, which repacking needs."""
    pytest.importorskip("bitsandbytes")
    network = make_network(hidden_size=64, intermediate_size=128)
    whole, folder = (save_model(tmp_path_factory.mktemp(name), network) for name in ("whole", "4-bit"))
    load(whole, quantization_config=transformers.BitsAndBytesConfig(load_in_4bit=True)).save_pretrained(folder)
    return folder


@pytest.fixture
def processor(monkeypatch):
    """Return a function that tells bitsandbytes whether the processor has AVX-512 bfloat16, and so repacks weights."""
    return lambda repacks: monkeypatch.setattr("bitsandbytes.nn.modules.has_avx512bf16", lambda: repacks)


@pytest.mark.parametrize("repacks", [False, True])
def test_an_adapter_on_a_4_bit_base_keeps_its_effect(tmp_path, job, four_bit, processor, repacks):
    processor(False)
    plain = Plain(four_bit, load(four_bit, dtype=torch.float32))
    before = scores(plain)
    adapter = faint_adapter(tmp_path / "adapter", plain.network, 5e-4)
    assert scores(plain) != pytest.approx(before, abs=5e-3)
    processor(repacks)
    assert run(ask(job, four_bit, adapter))["logprob_A"].to_pylist() == pytest.approx(scores(plain), abs=1e-4)
    assert shortcuts(job) == set(SHORTCUTS)


def test_a_4_bit_base_trains_alike_on_any_processor(tmp_path, four_bit, processor):
    for repacks in (False, True):
        processor(repacks)
        train(tmp_path / str(repacks), four_bit, steps=3, batch=2)
    assert record(tmp_path / "True")["loss"] == record(tmp_path / "False")["loss"]


@pytest.fixture(scope="module")
def gpt_oss(tmp_path_factory):
    """Return a folder in MXFP4, and one with the same values unpacked by the format's definition."""
    network = make_network("gpt_oss", head_dim=8, intermediate_size=32, num_local_experts=2, num_experts_per_tok=2)
    packed = save_model(tmp_path_factory.mktemp("mxfp4"), network)
    weights, sizes = load_file(packed / "model.safetensors"), torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    for name, weight in network.named_parameters():
        if name.endswith(("experts.gate_up_proj", "experts.down_proj")):
            codes = torch.randint(16, weight.mT.shape, dtype=torch.uint8)  # a sign and a size; 32 make a block
            scales = torch.randint(121, 124, (*codes.shape[:2], 1), dtype=torch.uint8)
            weight.data = (torch.cat([sizes, -sizes])[codes.long()] * 2.0 ** (scales.int() - 127)).mT.contiguous()
            blocks = (codes[..., ::2] | codes[..., 1::2] << 4).unsqueeze(2)
            weights |= {f"{name}_blocks": blocks, f"{name}_scales": scales}
            del weights[name]
    save_file(weights, packed / "model.safetensors", {"format": "pt"})
    kept = ["model.layers.*.self_attn", "model.layers.*.mlp.router", "model.embed_tokens", "lm_head"]
    config = json.loads((packed / "config.json").read_text())
    config["quantization_config"] = {"quant_method": "mxfp4", "modules_to_not_convert": kept}
    (packed / "config.json").write_text(json.dumps(config))
    return packed, save_model(tmp_path_factory.mktemp("unpacked"), network)


def test_mxfp4_runs_and_takes_noise_as_the_unpacked_model_does(job, gpt_oss, capsys):
    (packed, unpacked), changes = gpt_oss, [{"op": "none"}, noise(0.02)]
    plain = Plain(unpacked)
    tokens = [plain.tokens(prompt["messages"]) for prompt in PROMPTS]
    want = [plain.forward(row, change)[0][plain.token("A")].item() for change in changes for row in tokens]
    assert run(ask(job, packed, interventions=changes))["logprob_A"].to_pylist() == pytest.approx(want, abs=1e-4)
    assert sbcapture("describe", packed, "--json") == 0
    assert json.loads(capsys.readouterr().out)["quantised"] is False


def test_mxfp4_trains_as_the_unpacked_model_does(tmp_path, gpt_oss):
    packed, unpacked = (record(train(tmp_path / f.name, f, steps=3, batch=2).parent)["loss"] for f in gpt_oss)
    assert packed == pytest.approx(unpacked, rel=1e-3)
