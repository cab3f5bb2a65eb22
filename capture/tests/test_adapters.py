"""An adapter runs as peft runs it, with its own tokeniser, and leaves the base model as it was."""

import json

import peft
import pytest
import torch
import transformers
from plain import Plain
from test_loading import COMMIT, cached_repository, save_adapter
from tiny import TEMPLATE, make_network, make_prompts, make_tokenizer, noise, output, record, run, sbcapture, write_job

from sbcapture import adapter as adapters
from sbcapture import session

PROMPTS = make_prompts(4)


def scores(plain):
    return [plain.forward(plain.tokens(prompt["messages"]))[0][plain.token("A")].item() for prompt in PROMPTS]


def ask(job, model, adapter=None, dtype="float32", **spec):
    return write_job(
        job, {"name": str(model), "adapter": adapter and str(adapter), "dtype": dtype}, prompts=PROMPTS, **spec
    )


def faint_adapter(folder, network, scale):
    """Save an adapter whose every change to a weight is small, and leave the network running it unmerged."""
    torch.manual_seed(0)
    adapted = peft.get_peft_model(network, peft.LoraConfig(r=1, lora_alpha=1, target_modules="all-linear"))
    for name, weight in adapted.named_parameters():
        if "lora_" in name:
            weight.data = torch.randn_like(weight).sign() * scale**0.5
    adapted.save_pretrained(folder)
    return folder


def test_an_adapter_that_bfloat16_would_round_is_not_merged(tmp_path, job, llama, capsys):
    plain = Plain(llama, transformers.AutoModelForCausalLM.from_pretrained(llama, dtype=torch.bfloat16))
    adapter = faint_adapter(tmp_path / "adapter", plain.network, 4e-4)
    got = run(ask(job, llama, adapter, "bfloat16", kind="activations", layers=[4]), "--shortcuts", "none")
    want = [plain.forward(plain.tokens(prompt["messages"]))[1][4][-1].tolist() for prompt in PROMPTS]
    assert got["activation"].to_pylist() == want
    assert record(job)["environments"][0]["adapter"] == "unmerged"
    assert "merging the adapter would move the log-probabilities by" in capsys.readouterr().err


@pytest.mark.parametrize("saved", [[], ["norm"]])
def test_noise_is_the_same_whether_or_not_the_adapter_is_merged(tmp_path, llama, monkeypatch, saved):
    config = peft.LoraConfig(target_modules="all-linear", modules_to_save=saved, init_lora_weights=False)
    peft.get_peft_model(make_network(), config).save_pretrained(tmp_path / "adapter")
    jobs = [ask(tmp_path / name, llama, tmp_path / "adapter", interventions=[noise(0.02)]) for name in "ab"]
    merged = run(jobs[0])["logprob_A"].to_pylist()
    monkeypatch.setattr(adapters, "MERGE_BYTES", 0)
    assert run(jobs[1])["logprob_A"].to_pylist() == pytest.approx(merged, abs=1e-4)
    assert [record(job)["environments"][0]["adapter"] for job in jobs] == ["merged", "unmerged"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_adapters_come_and_go_on_one_load_without_a_trace(tmp_path, models, monkeypatch, dtype):
    """The second adapter's file also overwrites the model's own biases and embeddings."""
    model, network = models("qwen2"), make_network("qwen2")
    first = save_adapter(tmp_path / "first", make_network("qwen2"), "q_proj", "lm_head")
    for weight in network.parameters():
        weight.data += 0.05
    config = peft.LoraConfig(target_modules=["v_proj"], bias="all", init_lora_weights=False)
    peft.get_peft_model(network, config).save_pretrained(tmp_path / "second", save_embedding_layers=True)
    order, spec = [first, tmp_path / "second", None, first], {"interventions": [noise(0.01), {"op": "none"}]}
    want = [run(ask(tmp_path / f"alone {i}", model, name, dtype, **spec)) for i, name in enumerate(order)]
    assert len({table["logprob_A"][-1] for table in want}) == 3

    loads = []
    monkeypatch.setattr(session, "load_model", lambda *a, real=session.load_model: loads.append(1) or real(*a))
    jobs = [ask(tmp_path / str(i), model, name, dtype, **spec) for i, name in enumerate(order)]
    assert sbcapture("run", *jobs) == 0
    assert [output(job) for job in jobs] == want
    assert len(loads) == 1


OWN = TEMPLATE.replace("{{ m.content }}", "{{ m.content }} (noted)")


@pytest.mark.parametrize("saved", ["tokeniser", "chat_template.jinja", "tokenizer_config.json"])
def test_a_template_or_tokeniser_saved_with_an_adapter_is_used(tmp_path, job, llama, capsys, saved):
    plain, folder = Plain(llama), tmp_path / "adapter"
    save_adapter(folder, plain.network, "q_proj")
    plain.tokenizer = make_tokenizer(OWN)
    if saved == "tokeniser":
        plain.tokenizer.add_tokens(["with care"])
        plain.tokenizer.save_pretrained(folder)
    else:
        (folder / saved).write_text(OWN if saved.endswith("jinja") else json.dumps({"chat_template": OWN}))
    assert run(ask(job, llama, folder))["logprob_A"].to_pylist() == pytest.approx(scores(plain), abs=1e-4)
    for flags, template in [(["--adapter", folder], OWN), ([], TEMPLATE)]:
        assert sbcapture("describe", llama, "--json", *flags) == 0
        assert json.loads(capsys.readouterr().out)["chat_template"] == template


def test_a_token_that_the_model_has_no_embedding_for_is_refused(tmp_path, job, llama, capsys):
    save_adapter(tmp_path / "adapter", make_network(), "q_proj")
    tokenizer = make_tokenizer()
    tokenizer.add_tokens([*(f"<{i}>" for i in range(100)), "with care"])
    tokenizer.save_pretrained(tmp_path / "adapter")
    assert sbcapture("run", ask(job, llama, tmp_path / "adapter")) == 1
    assert "no embedding for 'with care'" in capsys.readouterr().err


def test_a_soft_prompt_is_refused(tmp_path, llama, capsys):
    config = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    peft.get_peft_model(make_network(), config).save_pretrained(tmp_path)
    assert sbcapture("describe", llama, "--adapter", tmp_path) == 1
    assert "use a plain LoRA adapter" in capsys.readouterr().err


def test_a_hub_adapter_is_pinned_to_its_commit(tmp_path, job, llama, capsys):
    snapshots, earlier, plain = cached_repository("tests/organism") / "snapshots", "9876543210" * 4, Plain(llama)
    save_adapter(snapshots / COMMIT, make_network(), "v_proj")
    save_adapter(snapshots / earlier, plain.network, "q_proj")
    assert sbcapture("describe", llama, "--adapter", "tests/organism", "--json") == 0
    assert json.loads(capsys.readouterr().out)["adapter_revision"] == COMMIT
    model = {"name": str(llama), "adapter": "tests/organism", "adapter_revision": earlier}
    assert run(write_job(job, model, prompts=PROMPTS))["logprob_A"].to_pylist() == pytest.approx(
        scores(plain), abs=1e-4
    )
    assert record(job)["model"]["adapter_revision"] == earlier
