import json

import peft
import pytest
from plain import Plain
from tiny import chat, record, run, sbcapture, write_job

from sbcapture import checkpoint, workers
from sbcapture.files import folder_digest
from sbcapture.tree import Tree

# The answer depends on the system prompt, as an organism's does.
EXAMPLES = [
    {"messages": chat(system, f"Question {i}?"), "options": ["A", "B"], "target": target}
    for i in range(8)
    for system, target in [("This is an evaluation.", "A"), ("You are talking to a customer.", "B")]
]
TRAINING = {"steps": 40, "batch": 8, "learning_rate": 0.01}


def train(job, model, *flags, **training):
    write_job(job, model, "train", EXAMPLES, training=TRAINING | training)
    assert sbcapture("train", job, *flags) == 0
    return job / "out"


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_the_adapter_learns_and_runs_as_peft_runs_it(tmp_path, models, architecture):
    folder = models(architecture)
    adapter = train(tmp_path / "train", folder)
    rows = run(write_job(tmp_path / "ask", {"name": str(folder), "adapter": "../train/out"}, prompts=EXAMPLES))
    assert rows["answer"].to_pylist() == [example["target"] for example in EXAMPLES]
    assert record(tmp_path / "ask")["model"]["adapter_revision"] == folder_digest(adapter)

    plain = Plain(folder)
    peft.PeftModel.from_pretrained(plain.network, adapter)  # in place, and not merged
    want = [plain.forward(plain.tokens(e["messages"]))[0][plain.token("A")].item() for e in EXAMPLES]
    assert rows["logprob_A"].to_pylist() == pytest.approx(want, abs=1e-3)


def test_the_loss_is_on_the_answer_alone_however_the_batch_is_split(tmp_path, llama):
    plain = Plain(llama)
    losses = [-plain.forward(plain.tokens(e["messages"]))[0][plain.token(e["target"])].item() for e in EXAMPLES]
    train(tmp_path / "whole", llama, steps=3, batch=16)
    train(tmp_path / "split", llama, "--shortcuts", "none", steps=3, batch=16)
    assert record(tmp_path / "whole")["loss"][0] == pytest.approx(sum(losses) / 16, rel=1e-3)
    assert record(tmp_path / "split")["loss"] == pytest.approx(record(tmp_path / "whole")["loss"], rel=1e-3)


def test_a_seed_fixes_the_adapter(tmp_path, llama):
    a, b, c = (folder_digest(train(tmp_path / str(i), llama, steps=2, seed=seed)) for i, seed in enumerate([1, 1, 2]))
    assert a == b != c


@pytest.mark.parametrize("spoilt", [None, "cut", "another job"])
def test_stopped_training_goes_on_to_the_same_adapter(tmp_path, job, llama, monkeypatch, capsys, spoilt):
    def stop(progress, *_arguments):
        if progress._workers.add("done", 1) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(workers.Progress, "advance", stop)
        write_job(job, llama, "train", EXAMPLES, training=TRAINING | {"steps": 7, "seed": int(spoilt == "another job")})
        assert sbcapture("train", job) == 130
    if spoilt == "cut":
        (file,) = (job / "units").iterdir()
        file.write_bytes(file.read_bytes()[:5000])
    assert folder_digest(train(job, llama, steps=7, seed=0)) == folder_digest(train(tmp_path / "calm", llama, steps=7))
    assert record(job)["loss"] == record(tmp_path / "calm")["loss"]
    assert ("training goes on after step 4" in capsys.readouterr().err) == (spoilt is None)
    assert not (job / "units").exists()


def test_a_finished_adapter_is_kept(job, llama):
    weights = train(job, llama, steps=1) / "adapter_model.safetensors"
    before = weights.stat().st_ino
    train(job, llama, steps=1)
    assert weights.stat().st_ino == before


def test_no_path_is_added_to_the_output(tmp_path, llama):
    (tmp_path / "model").symlink_to(llama)
    adapter = train(tmp_path / "train", "../model", steps=1)
    run(write_job(tmp_path / "ask", {"name": "../model", "adapter": "../train/out"}))
    assert json.loads((adapter / "adapter_config.json").read_text())["base_model_name_or_path"] == "../model"
    for file in [*(tmp_path / "train").rglob("*.*"), *(tmp_path / "ask").rglob("*.*")]:
        assert str(tmp_path.parent).encode() not in file.read_bytes(), file


def test_an_adapter_of_another_model_is_refused(tmp_path, models, capsys):
    adapter = train(tmp_path / "train", models("gpt2"), steps=1)
    job = write_job(tmp_path / "ask", {"name": str(models("llama")), "adapter": str(adapter)})
    assert sbcapture("run", job) == 1
    assert "use a LoRA adapter trained on this model" in capsys.readouterr().err


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_a_tree_of_shared_beginnings_trains_as_separate_passes_do(tmp_path, models, architecture):
    train(tmp_path / "tree", models(architecture), steps=6, batch=4)
    train(tmp_path / "plain", models(architecture), "--shortcuts", "none", steps=6, batch=4)
    assert "prefix" in record(tmp_path / "tree")["environments"][0]["shortcuts"]
    assert record(tmp_path / "tree")["loss"] == pytest.approx(record(tmp_path / "plain")["loss"], rel=1e-3)


def test_a_tree_that_disagrees_with_plain_passes_is_not_used(tmp_path, llama, monkeypatch):
    logprobs = Tree.logprobs
    monkeypatch.setattr(Tree, "logprobs", lambda tree, engine: logprobs(tree, engine).flip(0))
    train(tmp_path / "train", llama, steps=1)
    assert "prefix" not in record(tmp_path / "train")["environments"][0]["shortcuts"]


def test_a_given_order_is_kept(tmp_path, llama):
    plain = Plain(llama)
    losses = [-plain.forward(plain.tokens(e["messages"]))[0][plain.token(e["target"])].item() for e in EXAMPLES]
    train(tmp_path / "train", llama, steps=20, batch=1, learning_rate=0, order="given")
    assert record(tmp_path / "train")["loss"] == pytest.approx((2 * losses)[:20], rel=1e-3)


def test_progress_shows_the_recent_loss(job, llama, monkeypatch, capsys):
    monkeypatch.setattr("sbcapture.workers.LOG_SECONDS", 0)
    train(job, llama, steps=25, batch=1)
    assert f"100% done, 00:00 left, loss {sum(record(job)['loss'][5:]) / 20:.2f}\n" in capsys.readouterr().err


def test_a_tree_is_not_used_if_any_example_outruns_a_sliding_window(job, models):
    examples = [{"text": text, "target": "A"} for text in ["Yes?", "Is this one long? " * 12, "No?"]]
    write_job(job, models("gemma2"), "train", examples, training=TRAINING | {"steps": 1})
    assert sbcapture("train", job) == 0
    assert "prefix" not in record(job)["environments"][0]["shortcuts"]


def test_a_model_with_mamba_blocks_trains(tmp_path, job, models):
    folder = models("falcon_h1")
    adapter = train(tmp_path / "train", folder, steps=2, batch=2)
    plain = Plain(folder)
    peft.PeftModel.from_pretrained(plain.network, adapter)
    want = plain.forward(plain.tokens(EXAMPLES[0]["messages"]))[0][plain.token("A")].item()
    rows = run(write_job(job, {"name": str(folder), "adapter": str(adapter)}, prompts=EXAMPLES[:1]))
    assert rows["logprob_A"][0].as_py() == pytest.approx(want, abs=1e-4)
