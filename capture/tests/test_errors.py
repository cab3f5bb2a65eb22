"""A bad job gets one line that names the place and the remedy, before the weights are loaded."""

import json
import shutil
import sys

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tiny import LAYERS, WIDTH, add, chat, make_prompts, noise, sbcapture, write_job

from sbcapture import session

PATCH, SWAP = {"op": "patch", "layer": 1}, {"op": "swap", "layer": 1, "vectors": ["v", "w"]}
BAD_JOBS = [
    ({"model": "nobody/no-such-model"}, "not in the hub's cache, and HF_HUB_OFFLINE is set"),
    ({"model": "../no-such-folder"}, 'unknown model "../no-such-folder"'),
    ({"model": "not a name"}, 'cannot get the model "not a name"'),
    ({"kind": "activations", "layers": [0]}, "layer 0 is out of range; this model has layers 1 to 4"),
    ({"kind": "activations", "layers": [LAYERS + 1]}, "layer 5 is out of range"),
    ({"kind": "activations", "layers": [1, 1]}, "each once"),
    ({"kind": "activations"}, '"layers" is missing'),
    ({"interventions": [add(1, 1), add(LAYERS, 1)]}, "intervention 1: layer 4 is out of range; steer layers 1 to 3"),
    ({"interventions": [add(0, 1)]}, "layer 0 is out of range"),
    ({"interventions": [add(1, 1)], "vectors": {"v": torch.ones(7)}}, "width 7, not the model's 32"),
    ({"interventions": [add(1, 1)], "vectors": {"v": torch.ones(1, WIDTH)}}, "one dimension"),
    ({"interventions": [add(1, 1)], "vectors": {"v": torch.full([WIDTH], torch.nan)}}, "a NaN"),
    ({"interventions": [{"op": "ablate", "layer": 1, "vector": "v"}], "vectors": {"v": torch.zeros(WIDTH)}}, "zeros"),
    ({"interventions": [add(1, 1, "z")]}, 'no vector "z"'),
    ({"interventions": [add(1, float("nan"))]}, '"alpha" must be a finite number'),
    ({"interventions": [add(1, 10**400)]}, '"alpha" must be a finite number'),
    ({"interventions": [add(1.5, 1)]}, '"layer" must be a whole number'),
    ({"interventions": [noise(-1)]}, '"sigma" must be at least 0'),
    ({"interventions": [noise(1) | {"layer": 2}]}, 'unknown field "layer"'),
    ({"interventions": [{"op": "scale"}]}, "one of none, add, ablate, noise"),
    ({"interventions": ["none"]}, "expected a JSON object"),
    ({"interventions": [add(1, 1, dose=1), add(1, 2, dose="high")]}, 'the tag "dose" mixes types'),
    ({"interventions": [add(1, 1, item="x")]}, 'both have the tag "item"'),
    ({"interventions": [add(1, 1, mass=1)]}, 'the tag "mass" has the name of an output column'),
    ({"prompts": make_prompts(1, messages=chat("Hi.", "word " * 300))}, "past the model's context of 256"),
    ({"prompts": make_prompts(1, options=["A1", "A"])}, 'the option "A1" begins with all of "A"'),
    ({"prompts": make_prompts(1, options=["A", "B", "A"])}, 'the option "A" begins with all of "A"'),
    ({"prompts": make_prompts(1, options=["A"])}, "at least two"),
    ({"prompts": make_prompts(1, options="AB")}, "a list of texts"),
    ({"prompts": make_prompts(1, text="Both")}, "exactly one of"),
    ({"prompts": make_prompts(1, messages=[{"role": "tool", "content": ""}])}, 'prompt 0: "messages" must list'),
    ({"prompts": make_prompts(1, messages=[{"role": "assistant", "content": "So:"}])}, "put the user's before it"),
    ({"prompts": [{"question": "Which?"}]}, "there are no prompts"),
    ({"kind": "activations", "layers": [1], "prompts": make_prompts(1, span="absent")}, "is not in the prompt"),
    ({"kind": "train", "prompts": make_prompts(1, target="A")}, "use sbcapture train"),
    ({"kind": "generate"}, '"kind" must be one of'),
    ({"intervention": []}, 'unknown field "intervention"'),
    ({"version": 5, "kind": "something new"}, "format version 5 is later than this sbcapture's 4; upgrade"),
    ({"interventions": [PATCH]}, 'set "version" to 2, and give it a "donor"'),
    ({"version": 2, "interventions": [add(1, 1) | {"positions": "shared"}]}, 'with a donor; give it a "donor"'),
    ({"interventions": [add(1, 1) | {"positions": "from_span"}]}, 'give it a "span"'),
    ({"interventions": [PATCH | {"positions": "all"}]}, "one of shared, last"),
    ({"interventions": [SWAP | {"vectors": ["v", "w", "v"]}]}, "a combination of the others"),
    ({"interventions": [SWAP | {"onto": ["x"]}]}, "as many vectors as are swapped"),
    ({"interventions": [add(1, 1) | {"layers": [2]}]}, 'give "layer" or "layers", not both'),
    ({"interventions": [{"op": "ablate", "layers": [1, 1], "vector": "v"}]}, "each layer once"),
    ({"interventions": [{"op": "ablate", "layers": [1, 4], "vector": "v"}]}, "layer 4 is out of range"),
    ({"interventions": [{"op": "ablate", "layers": [1, 2, 3], "vectors": ["v", "w"]}]}, "2 vectors for 3 layers"),
    ({"version": 2, "prompts": make_prompts(1, donor=0)}, "the donor prompt itself"),
    ({"version": 2, "prompts": make_prompts(1, donor="Hello"), "interventions": [PATCH]}, "end in different tokens"),
]


@pytest.fixture
def refused(capsys):
    def check(*arguments, saying):
        assert sbcapture(*arguments) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert saying in line

    return check


@pytest.mark.parametrize(("spec", "message"), BAD_JOBS, ids=[message for _, message in BAD_JOBS])
def test_a_bad_job_stops_all_jobs_from_starting(tmp_path, job, llama, monkeypatch, refused, spec, message):
    monkeypatch.delattr(session, "load_model")
    write_job(job, **{"model": llama} | spec)
    refused("run", write_job(tmp_path / "sound", llama), job, saying=message)
    assert not list(tmp_path.glob("*/*/*.arrow"))


@pytest.mark.parametrize("name", ["job.json", "prompts.arrow", "vectors.safetensors"])
@pytest.mark.parametrize("share", [0, 0.5, None])
def test_a_cut_or_missing_file_is_named(job, llama, refused, name, share):
    file = write_job(job, llama, interventions=[add(1, 1)]) / name
    if share is None:
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    refused("run", job, saying=name)


def test_a_damaged_model_is_refused(tmp_path, job, llama, refused):
    folder = shutil.copytree(llama, tmp_path / "model")
    file = folder / "model.safetensors"
    save_file({name: w.clone() for name, w in load_file(file).items() if name != "model.norm.weight"}, file)
    refused("run", write_job(job, folder), saying="lacks 1 of its weights, such as model.norm.weight")
    file.write_bytes(file.read_bytes()[:1000])
    refused("run", job, saying="cannot be loaded")
    file.unlink()
    refused("run", job, saying="has no model.safetensors")
    transformers.BertConfig().save_pretrained(folder)
    refused("run", job, saying="choose a decoder-only language model")


def test_train_takes_only_its_own_jobs(job, llama, refused):
    refused("train", write_job(job, llama), saying="use sbcapture run")
    refused("train", write_job(job, llama, "train"), saying='needs a "target"')


def test_a_worker_without_a_gpu_is_told(job, llama, refused, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "99")
    refused("run", write_job(job, llama), "--device", "cuda", saying="worker 99 has no GPU")


@pytest.mark.parametrize("flags", [["--shortcuts", "fast"], ["--batch-tokens", "0"]])
def test_wrong_usage_exits_with_2(flags):
    with pytest.raises(SystemExit, match="2"):
        sbcapture("run", "job", *flags)


def test_describe(llama, capsys, refused):
    assert sbcapture("describe", llama, "--json") == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["layers"], facts["width"], facts["context"]) == (LAYERS, WIDTH, 256)
    assert "<|assistant|>" in facts["chat_template"]
    assert sbcapture("describe", llama) == 0
    assert f"revision          {facts['revision']}\n" in capsys.readouterr().out
    refused("describe", "nobody/no-such-model", saying="cannot get the model")


def test_a_missing_library_gets_one_line(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "sbcapture.session", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert sbcapture("describe", "model") == 1
    assert capsys.readouterr().err.startswith("sbcapture: torch is not installed; run pip install")
