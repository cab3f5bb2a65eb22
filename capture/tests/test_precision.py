"""float32 is float32, and bfloat16's rounding hides no fault of a shortcut."""

import pytest
import test_replies as replies
import torch
import transformers
from plain import Plain
from tiny import add, make_network, make_prompts, record, run, save_model, shortcuts, write_job
from transformers.models.llama.modeling_llama import LlamaMLP

from sbcapture import hooks
from sbcapture.settings import SHORTCUTS

PROMPTS = make_prompts(4)


def test_tf32_is_switched_off_and_recorded(job, llama, monkeypatch):
    seen = set()

    def forward(mlp, hidden, real=LlamaMLP.forward):
        seen.update([torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32])
        return real(mlp, hidden)

    monkeypatch.setattr(LlamaMLP, "forward", forward)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True  # as a container has them
    run(write_job(job, llama, prompts=PROMPTS))
    assert seen == {False}
    assert record(job)["environments"][0]["tf32"] is False


def half(folder):
    return {"name": str(folder), "dtype": "bfloat16"}


def ask(job, model, kind):
    if kind == "replies":
        run(replies.write(job, model, [{"op": "none"}], PROMPTS, max_new_tokens=2))
    else:
        run(write_job(job, model, prompts=PROMPTS))
    return shortcuts(job)


@pytest.mark.parametrize(("architecture", "kind"), [("jamba", "answers"), ("recurrent_gemma", "replies")])
def test_bfloat16_keeps_no_shortcut_that_float32_drops(tmp_path, job, models, architecture, kind):
    assert ask(job, half(models(architecture)), kind) == ask(tmp_path / "exact", models(architecture), kind)


def test_a_fault_smaller_than_rounding_is_caught(job, llama, monkeypatch):
    def replaying(blocks, output, real=hooks.replaying):
        return real(blocks, output * 1.03 if blocks else None)

    monkeypatch.setattr(hooks, "replaying", replaying)
    run(write_job(job, half(llama), prompts=PROMPTS, interventions=[add(2, 0)]))
    assert shortcuts(job) == set(SHORTCUTS) - {"resume"}


@pytest.mark.parametrize(
    ("architecture", "kind", "lost"),
    [("lfm2", "answers", {"prefix"}), ("lfm2", "replies", {"batch"}), ("llama", "answers", set())],
)
def test_recurrent_blocks_that_refuse_float32_get_no_unproved_shortcut(
    job, models, monkeypatch, architecture, kind, lost
):
    def linear(layer, hidden, real=torch.nn.Linear.forward):
        assert hidden.dtype != torch.float32, "as some fused kernels say"
        return real(layer, hidden)

    monkeypatch.setattr(torch.nn.Linear, "forward", linear)
    every = {"batch", "pack"} if kind == "replies" else set(SHORTCUTS)
    assert ask(job, half(models(architecture)), kind) == every - lost


def test_attention_keeps_its_softcap(tmp_path, job, monkeypatch):
    """transformers 5.0 gives Gemma 2 a fused attention, which has no cap."""
    folder = save_model(tmp_path / "model", make_network("gemma2", attn_logit_softcapping=0.1))
    monkeypatch.setattr(transformers.Gemma2PreTrainedModel, "_supports_sdpa", True)
    plain = Plain(folder, transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager"))
    want = [plain.forward(plain.tokens(prompt["messages"]))[0][plain.token("A")].item() for prompt in PROMPTS]
    assert run(write_job(job, folder, prompts=PROMPTS))["logprob_A"].to_pylist() == pytest.approx(want, abs=1e-4)
