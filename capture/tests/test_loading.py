"""The model that runs is the one that the job names."""

import json
import os
import shutil
from pathlib import Path

import peft
import pytest
import transformers
from plain import Plain
from tiny import LAYERS, make_network, make_prompts, noise, record, run, sbcapture, write_job

COMMIT = "0123456789" * 4


def cached_repository(name):
    """Return a repository's folder in the hub's cache, which is all that the offline client reads."""
    folder = Path(os.environ["HF_HOME"], "hub", "models--" + name.replace("/", "--"))
    (folder / "refs").mkdir(parents=True)
    (folder / "refs" / "main").write_text(COMMIT)
    return folder


def test_a_model_on_the_hub_is_recorded_by_its_commit(tmp_path, job, llama):
    shutil.copytree(llama, cached_repository("tests/tiny") / "snapshots" / COMMIT)
    assert run(write_job(job, "tests/tiny"))["mass"] == run(write_job(tmp_path / "local", llama))["mass"]
    assert record(job)["model"]["revision"] == COMMIT


def test_a_repository_without_a_model_is_refused(capsys):
    absent = cached_repository("tests/adapter") / ".no_exist" / COMMIT
    absent.mkdir(parents=True)
    (absent / "config.json").touch()
    assert sbcapture("describe", "tests/adapter", "--revision", COMMIT) == 1
    assert '"tests/adapter"' in capsys.readouterr().err


def save_adapter(folder, network, *targets):
    """Save an adapter of random weights. The network is left running it, not merged."""
    config = peft.LoraConfig(task_type="CAUSAL_LM", r=2, target_modules=list(targets), init_lora_weights=False)
    peft.get_peft_model(network, config).save_pretrained(folder, save_embedding_layers=False)
    return str(folder)


@pytest.mark.filterwarnings("ignore:.*tie_word_embeddings")
@pytest.mark.parametrize("targets", [["lm_head"], ["embed_tokens"], ["lm_head", "embed_tokens"]], ids="+".join)
def test_an_adapter_on_a_tied_weight_runs_as_peft_runs_it(tmp_path, job, llama, targets):
    plain, prompts = Plain(llama), make_prompts(2)
    adapter = save_adapter(tmp_path / "adapter", plain.network, *targets)
    rows = run(write_job(job, {"name": str(llama), "adapter": adapter}, prompts=prompts))
    want = [plain.forward(plain.tokens(prompt["messages"]))[0][plain.token("A")].item() for prompt in prompts]
    assert rows["logprob_A"].to_pylist() == pytest.approx(want, abs=1e-3)


@pytest.mark.parametrize("layers", [LAYERS - 1, LAYERS + 1])
def test_an_adapter_for_another_number_of_blocks_is_refused(tmp_path, job, llama, capsys, layers):
    adapter = save_adapter(tmp_path / "adapter", make_network(num_hidden_layers=layers), "q_proj")
    assert sbcapture("run", write_job(job, {"name": str(llama), "adapter": adapter})) == 1
    assert "use a LoRA adapter trained on this model" in capsys.readouterr().err


def test_an_adapter_is_not_read_onto_a_gpu_that_was_not_asked_for(tmp_path, job, llama, monkeypatch):
    adapter = save_adapter(tmp_path / "adapter", make_network(), "q_proj")
    monkeypatch.setattr(peft.peft_model, "infer_device", lambda: "cuda:99")
    assert run(write_job(job, {"name": str(llama), "adapter": adapter})).num_rows == 12


def test_the_cpu_takes_no_device_map(job, llama, monkeypatch):
    maps = []

    def load(*arguments, real=transformers.AutoModelForCausalLM.from_pretrained, **settings):
        maps.append(settings["device_map"])
        return real(*arguments, **settings)

    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", load)
    run(write_job(job, llama), "--device-map", "auto")
    assert maps == [None]


def test_a_quantised_model_gets_no_noise(tmp_path, job, llama, capsys):
    config = shutil.copytree(llama, tmp_path / "model") / "config.json"
    quantised = {"quantization_config": {"quant_method": "gptq", "bits": 4}}
    config.write_text(json.dumps(json.loads(config.read_text()) | quantised))
    assert sbcapture("run", write_job(job, config.parent, interventions=[noise(0.01)])) == 1
    assert "noise would miss most of its weights" in capsys.readouterr().err
