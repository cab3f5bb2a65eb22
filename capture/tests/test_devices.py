"""Every kind of job keeps CUDA's rules on mixing devices, on one pretend GPU and spread over two."""

import pretend
import pytest
import test_replies as replies
import test_swaps as swaps
import torch
from accelerate.hooks import AlignDevicesHook, add_hook_to_module
from test_loading import save_adapter
from test_train import EXAMPLES
from tiny import make_network, noise, output, record, sbcapture, shortcuts, write_job

from sbcapture import generate, model

FIRST, SECOND = torch.device("cuda", 0), torch.device("cuda", 1)
PROMPTS = replies.PROMPTS[:3]
CHANGES = [*swaps.CHANGES, noise(0.01)]
ANSWERS = {"version": 2, "prompts": PROMPTS, "interventions": CHANGES}
REPLIES = {"version": 3, "kind": "replies", "prompts": PROMPTS, "interventions": [*replies.SOME, noise(0.01)]}
JOBS = {
    "answers": ANSWERS,
    "swaps": ANSWERS | {"interventions": swaps.SPARING},
    "texts": {"version": 4, "prompts": [{"text": "Which?", "options": ["A", "B"], "option_texts": ["an elm", "1"]}]},
    "activations": ANSWERS | {"kind": "activations", "layers": [1, 4], "interventions": CHANGES[-3:]},
    "divergence": ANSWERS | {"kind": "divergence", "interventions": CHANGES[-3:]},
    "differences": {"version": 2, "kind": "differences", "prompts": [swaps.pair(i, 0) for i in range(3)]}
    | {"layers": [1, 3], "rank": 2},
    "greedy": REPLIES | {"generation": {"max_new_tokens": 3}},
    "sampled": REPLIES | {"generation": {"max_new_tokens": 3} | replies.SAMPLED},
    "train": {"kind": "train", "prompts": EXAMPLES, "training": {"steps": 2, "batch": 2}},
}


@pytest.fixture(params=[[], ["--device-map", "balanced"]], ids=["one", "two"])
def on_gpus(request, monkeypatch):
    """Return a function that runs a command on pretend GPUs. A device map puts the later blocks on the second."""
    gpus = pretend.Gpus()

    def load(source, dtype, _device, settings, real=model._load_network):
        network = real(source, dtype, pretend.CPU, settings)
        pretend.put([*network.parameters(), *network.buffers()], FIRST)
        if settings.device_map:
            body = network.model
            for part in [*body.layers[2:], body.norm, network.lm_head]:
                pretend.put([*part.parameters()], SECOND)
                add_hook_to_module(part, AlignDevicesHook(SECOND, skip_keys=network._skip_keys_device_placement))
            add_hook_to_module(
                network, AlignDevicesHook(FIRST, io_same_device=True, skip_keys=network._skip_keys_device_placement)
            )
        return network

    def call(*arguments):
        with monkeypatch.context() as patch, gpus:
            patch.setattr(model, "_load_network", load)
            patch.setattr(torch, "Generator", pretend.Generator)
            patch.setitem(generate.WORTH_PACKING, "cuda", 1)
            for name, value in {"device_count": 2, "set_device": None, "get_device_name": "pretend"}.items():
                patch.setattr(torch.cuda, name, lambda *_, value=value: value)
            assert sbcapture(*arguments, "--device", "cuda", *request.param) == 0
        assert record(arguments[1])["environments"][0]["device"].count("cuda") == (2 if request.param else 1)

    return call


def assert_alike(got, want):
    """A shortcut that broke a rule would be switched off, and the job would go on without it."""
    if record(want)["kind"] == "train":
        assert record(got)["loss"] == pytest.approx(record(want)["loss"], rel=1e-3)
        assert shortcuts(got) == shortcuts(want) - {"prefix"}
        return
    assert shortcuts(got) == shortcuts(want)
    for row, wanted in zip(output(got).to_pylist(), output(want).to_pylist(), strict=True):
        numbers = {name for name, value in wanted.items() if isinstance(value, float | list) and "shift" not in name}
        assert {name: row[name] for name in numbers} == {n: pytest.approx(wanted[n], abs=1e-3) for n in numbers}
        assert row.get("reply") == wanted.get("reply")


@pytest.mark.parametrize("name", JOBS)
def test_a_job_gives_what_it_gives_on_the_cpu(tmp_path, job, models, on_gpus, name):
    command = "train" if name == "train" else "run"
    assert sbcapture(command, write_job(tmp_path / "cpu", models("qwen2"), **JOBS[name])) == 0
    on_gpus(command, write_job(job, models("qwen2"), **JOBS[name]))
    assert_alike(job, tmp_path / "cpu")


@pytest.mark.parametrize("dtype", ["float32", None], ids=["merged", "bfloat16"])
def test_a_job_with_an_adapter(tmp_path, job, models, on_gpus, capsys, dtype):
    folder = save_adapter(tmp_path / "adapter", make_network("qwen2"), "q_proj", "lm_head")
    named = {"name": str(models("qwen2")), "adapter": folder, "dtype": dtype}
    on_gpus("run", write_job(job, named, **ANSWERS | {"interventions": CHANGES[-2:]}))
    assert record(job)["environments"][0]["adapter"] == ("merged" if dtype else "unmerged")
    assert "shortcut" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "mistake",
    [
        lambda there, here: there + here,
        lambda there, here: there @ there.to(SECOND),
        lambda there, here: torch.cat([there, here]),
        lambda there, here: here[there.long()],
        lambda there, here: there.index_select(0, here.long()),
        lambda there, here: here.sum().add_(there.sum()),
        lambda there, here: there[1:].numpy(),
        lambda there, here: torch.rand(2, generator=pretend.Generator(), device=there.device),
    ],
    ids=range(8),
)
def test_the_pretend_gpus_refuse_what_cuda_does(mistake):
    with pretend.Gpus():
        there, here = torch.zeros(2, device=FIRST), torch.zeros(2)
        assert (there[here.long()] * here.sum()).device == FIRST
        with pytest.raises((RuntimeError, TypeError), match=r"same device|numpy|generator"):
            mistake(there, here)
