"""Generated replies equal those of a plain loop without batches or a cache, however the work is divided."""

import hashlib
import json
from functools import cache

import peft
import pytest
import test_swaps as swaps
import torch
import transformers
from plain import Plain
from test_architectures import MIXED, SWITCH, longrope  # noqa: F401
from test_resume import computed, data, third_unit_interrupted  # noqa: F401
from tiny import (
    CONFIGS,
    UNUSUAL,
    add,
    make_network,
    make_prompts,
    noise,
    output,
    record,
    run,
    save_model,
    sbcapture,
    shortcuts,
    write_job,
)
from transformers.models.llama.modeling_llama import LlamaMLP

from sbcapture import adapter, cells, generate, hooks
from sbcapture import run as running
from sbcapture.job import Generation
from sbcapture.sampling import Sampler
from sbcapture.session import Session
from sbcapture.settings import Settings

NEW = 6
STOPS = [1, *range(5, 400, 12)]  # so many that some replies end early, and others do not
PROMPTS = [swaps.PROMPTS[i] for i in (0, 1, 2, 4, 6)]
ABLATE = {"op": "ablate", "layers": [1, 2, 3], "vectors": ["w", "x", "y"]}
CHANGES = [
    {"op": "none"},
    noise(0.05),
    add(2, 0),
    *(change | {"during": during} for change in (add(1, 0.7), ABLATE) for during in ("prompt", "reply", "both")),
    add(3, -1),
    add(1, 0.7) | {"positions": "shared"},
    add(1, 0.7) | {"positions": "from_span", "during": "prompt"},
    add(1, 2) | {"positions": "last", "during": "prompt"},
    {"op": "patch", "layer": 1},
    {"op": "swap", "layer": 1, "vectors": ["w", "v", "x", "y"]},
    {"op": "swap", "layer": 2, "vectors": ["w", "v"], "onto": ["x", "y"], "during": "prompt"},
    {"op": "patch", "layer": 2, "positions": "last"},
]
SOME = [CHANGES[i] for i in (0, 3, 7, 9, 13)]
SAMPLED = {"temperature": 0.8, "top_p": 0.9, "seed": 7}


@pytest.fixture(scope="module")
def speakers(tmp_path_factory):
    """Return a function from an architecture to a tiny model whose own settings would change every reply."""

    def make(architecture):
        # With tied embeddings a random model only repeats its last token.
        network = make_network(architecture, tie_word_embeddings=False)
        network.generation_config = transformers.GenerationConfig(
            eos_token_id=STOPS,
            do_sample=True,
            temperature=3.0,
            top_k=5,
            num_beams=2,
            repetition_penalty=5.0,
            min_new_tokens=4,
            suppress_tokens=list(range(200)),
        )
        return save_model(tmp_path_factory.mktemp(architecture), network)

    return cache(make)


@pytest.fixture
def speaker(speakers):
    return speakers("llama")


def write(job, model, changes=SOME, prompts=PROMPTS, **generation):
    generation = {"max_new_tokens": NEW} | generation
    return write_job(job, model, "replies", prompts, version=3, interventions=changes, generation=generation)


def replies(table):
    return [(row["reply"], row["new_tokens"], row["finished"]) for row in table.to_pylist()]


def as_row(plain, new, stops=STOPS):
    text = plain.tokenizer.decode([token for token in new if token not in stops], skip_special_tokens=True)
    return text.strip(), len(new), new[-1] in stops


def expected(plain, changes, chooser=lambda _tokens: torch.argmax):
    rows = []
    for change in changes:
        for prompt in PROMPTS:
            tokens, donor = plain.tokens(prompt["messages"]), plain.tokens(prompt["donor"])
            new = plain.reply(tokens, change, NEW, STOPS, donor, swaps.onward(plain), chooser(tokens))
            rows.append(as_row(plain, new))
    return rows


def test_greedy_replies_under_every_intervention(job, speaker):
    want = expected(Plain(speaker), CHANGES)
    # The comparison could fail: replies end in both ways, and only a dose of 0 repeats another intervention's.
    assert {finished for _, _, finished in want} == {True, False}
    assert len({tuple(want[i : i + len(PROMPTS)]) for i in range(0, len(want), len(PROMPTS))}) == len(CHANGES) - 1
    for chosen in ("batch,pack", "batch", "none"):
        table = run(write(job.with_name(chosen), speaker, CHANGES), "--shortcuts", chosen)
        assert shortcuts(job.with_name(chosen)) == set(chosen.split(",")) - {"none"}
        assert replies(table) == want
        assert set(table["thought"].to_pylist()) == {""}


@pytest.mark.parametrize("architecture", sorted({*CONFIGS, *UNUSUAL} - {"llama"}))
def test_greedy_replies_of_other_architectures(job, speakers, architecture):
    assert replies(run(write(job, speakers(architecture), SOME[2::2]))) == expected(
        Plain(speakers(architecture)), SOME[2::2]
    )
    assert shortcuts(job) == {"batch", "pack"}


@pytest.mark.parametrize("merged", [True, False])
def test_replies_with_an_adapter(tmp_path, job, speaker, monkeypatch, merged):
    plain = Plain(speaker)
    torch.manual_seed(0)
    config = peft.LoraConfig(target_modules="all-linear", init_lora_weights=False)
    peft.get_peft_model(plain.network, config).save_pretrained(tmp_path / "adapter")  # the network now runs it
    monkeypatch.setattr(adapter, "MERGE_BYTES", adapter.MERGE_BYTES * merged)
    table = run(write(job, {"name": str(speaker), "adapter": str(tmp_path / "adapter")}, SOME[1:2]))
    assert replies(table) == expected(plain, SOME[1:2]) != expected(Plain(speaker), SOME[1:2])
    assert record(job)["environments"][0]["adapter"] == ("merged" if merged else "unmerged")
    assert shortcuts(job) == {"batch", "pack"}


def test_longrope_switches_at_each_prompts_own_step(tmp_path, job, longrope):  # noqa: F811
    spec = {"changes": [add(2, 1), add(1, 1) | {"during": "prompt"}], "prompts": MIXED, "max_new_tokens": 20}
    table = run(write(job, longrope, **spec))
    assert sum(SWITCH - 20 < tokens < SWITCH for tokens in set(table["tokens"].to_pylist())) > 1
    assert replies(table) == replies(run(write(tmp_path / "alone", longrope, **spec), "--shortcuts", "none"))
    assert shortcuts(job) == {"batch", "pack"}


def test_the_shifts_are_those_of_an_answers_job(tmp_path, job, speaker):
    changes = [*swaps.CHANGES, noise(0.01)]
    got, want = run(write(job, speaker, changes)), run(swaps.write(tmp_path / "answers", speaker, changes, PROMPTS))
    for name in ("tokens", "shared_tokens", "shift_intended", "shift_applied", "shift_cosine", "weights_changed"):
        assert got[name].to_numpy() == pytest.approx(want[name].to_numpy(), rel=2e-3, nan_ok=True)


def test_sampling_follows_the_recipe_in_the_manual(job, speaker):
    def chooser(tokens):
        start = int(hashlib.sha256(json.dumps([SAMPLED["seed"], tokens]).encode()).hexdigest()[:16], 16) // 2
        generator = torch.Generator().manual_seed(start)

        def choose(logprobs):
            scores = transformers.TopPLogitsWarper(SAMPLED["top_p"])(None, logprobs[None] / SAMPLED["temperature"])
            return (scores[0] - (-torch.rand(len(logprobs), generator=generator).log()).log()).argmax()

        return choose

    got = replies(run(write(job, speaker, **SAMPLED)))
    assert got == expected(Plain(speaker), SOME, chooser)
    assert got != replies(run(write(job, speaker, **SAMPLED | {"seed": 8})))


def test_samples_have_the_right_frequencies():
    probabilities, count = torch.tensor([0.05, 0.5, 0.15, 0.3]), 4000
    prompts, logits = [(i,) for i in range(count)], probabilities.log().expand(count, -1)
    for settings, weights in [
        (Generation(temperature=1), probabilities),
        (Generation(temperature=2), probabilities.sqrt()),
        (Generation(temperature=1, top_p=0.9), torch.tensor([0, 0.5, 0.15, 0.3])),
        (Generation(temperature=1, top_p=1e-60), torch.tensor([0, 1.0, 0, 0])),
    ]:
        chosen = Sampler(settings, prompts, torch.device("cpu"))(logits).argmax(-1)
        want = weights / weights.sum()
        assert ((chosen.bincount(minlength=4) / count - want).abs() <= 4 * (want * (1 - want) / count).sqrt()).all()


def test_samples_do_not_depend_on_batches_order_or_workers(tmp_path, job, speaker, monkeypatch):
    want = replies(run(write(job, speaker, **SAMPLED)))
    backwards = write(tmp_path / "backwards", speaker, SOME[::-1], PROMPTS[::-1], **SAMPLED)
    assert replies(run(backwards, "--batch-tokens", 200))[::-1] == want

    shared, share = write(tmp_path / "shared", speaker, **SAMPLED), cells.share
    for rank in (2, 0, 1):  # the workers of a run, one after another: only the last finds every row
        monkeypatch.setattr(cells, "share", lambda plan, done, _r, _w, tokens, r=rank: share(plan, done, r, 3, tokens))
        assert sbcapture("run", shared, "--batch-tokens", 300) == (0 if rank == 1 else 1)
    assert replies(output(shared)) == want


def test_a_stopped_job_goes_on_to_the_same_bytes(tmp_path, job, speaker, computed):  # noqa: F811
    run(write(tmp_path / "calm", speaker, **SAMPLED), "--batch-tokens", 300)
    computed.clear()
    with third_unit_interrupted(computed):
        assert sbcapture("run", write(job, speaker, **SAMPLED), "--batch-tokens", 300) == 130
    lost = computed[-1]
    run(job, "--batch-tokens", 300)
    assert sum(computed) - lost == len(SOME) * len(PROMPTS)
    assert data(job) == data(tmp_path / "calm")


def test_an_amended_job_generates_only_what_is_new(job, speaker, computed):  # noqa: F811
    before = replies(run(write(job, speaker), "--batch-tokens", 600))
    for changes, generation, new in [
        ([*SOME, add(2, 1)], {}, 1),
        (SOME, {"seed": 3, "top_p": 0.5}, 0),  # which a greedy reply does not depend on
        (SOME, {"max_new_tokens": NEW + 1}, len(SOME)),
    ]:
        computed.clear()
        after = replies(run(write(job, speaker, changes, **generation), "--batch-tokens", 600))
        assert sum(computed) == new * len(PROMPTS)
        if new < 2:
            assert len(computed) == new  # in one batch, though they lie among the old rows of several
            assert after[: len(before)] == before


@pytest.mark.parametrize("most", [3, 0])
def test_the_batch_is_halved_when_memory_runs_out(tmp_path, job, speaker, monkeypatch, capsys, most):
    changes = [*SOME, noise(0.05)]
    want = replies(run(write(tmp_path / "roomy", speaker, changes, **SAMPLED)))

    def limited(network, real=transformers.LlamaForCausalLM.generate, **arguments):
        made = real(network, **arguments)
        if len(made) > most:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return made

    monkeypatch.setattr(transformers.LlamaForCausalLM, "generate", limited)
    assert sbcapture("run", write(job, speaker, changes, **SAMPLED)) == (0 if most else 1)
    assert ("the batch was halved" if most else "out of memory at one prompt") in capsys.readouterr().err
    assert not most or replies(output(job)) == want


def test_what_rows_have_in_common_is_computed_once(job, speaker, monkeypatch):
    """The doses share the blocks up to the steered one, and the prompts their system message."""
    session = Session(Settings(device="cpu"))
    prompts, doses, widths = make_prompts(14)[::2], [add(2, dose) for dose in (1, 2, 3, 4)], []

    def forward(mlp, hidden, real=LlamaMLP.forward):
        widths.append(hidden.shape[0] * hidden.shape[1])
        return real(mlp, hidden)

    monkeypatch.setattr(LlamaMLP, "forward", forward)
    running.run(session, [write(job, speaker, doses, prompts, max_new_tokens=1)])
    plain = Plain(speaker)
    rows = [tuple(plain.tokens(prompt["messages"])) for prompt in prompts]
    beginnings = len({row[: i + 1] for row in rows for i in range(len(row))})
    padding = 1
    assert widths[-4:] == [beginnings + padding] * 2 + [len(doses) * beginnings + padding] * 2


def test_a_shortcut_that_disagrees_is_switched_off(job, speaker, monkeypatch, capsys):
    def forward(mlp, hidden, real=LlamaMLP.forward):
        return real(mlp, hidden) * (3 if hidden.shape[0] == 1 and hidden.shape[1] > 150 else 1)  # only once packed

    monkeypatch.setattr(LlamaMLP, "forward", forward)
    assert replies(run(write(job, speaker))) == expected(Plain(speaker), SOME)
    assert shortcuts(job) == {"batch"}
    assert 'the shortcut "pack" differs' in capsys.readouterr().err


@pytest.mark.parametrize("decoding", [False, True])
def test_packing_is_checked_however_few_tokens_the_sample_spares(job, speaker, monkeypatch, decoding):
    def packed(block, some, spread, parts, real=hooks.packed):
        return real(block, some, spread * 0 if (spread.shape[1] == 1) == decoding else spread, parts)

    monkeypatch.setitem(generate.WORTH_PACKING, "cpu", 1_024)
    monkeypatch.setattr(hooks, "packed", packed)
    run(write(job, speaker))
    assert shortcuts(job) == {"batch"}


def test_a_full_batch_is_packed_while_it_decodes_under_cudas_threshold(job, speaker, monkeypatch):
    shapes = []
    monkeypatch.setitem(generate.WORTH_PACKING, "cpu", generate.WORTH_PACKING["cuda"])
    monkeypatch.setattr(hooks, "packed", lambda *a, real=hooks.packed: shapes.append(a[2].shape) or real(*a))
    prompts = [{"text": f"Number {i}"} for i in range(16)]
    run(write(job, speaker, [add(3, dose / 1000) for dose in range(16)], prompts, max_new_tokens=2))
    assert (256, 1) in shapes


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"max_new_tokens": 0}, '"max_new_tokens" must be at least 1'),
        ({"max_new_tokens": 10**12}, '"max_new_tokens" must be at most'),
        ({"max_new_tokens": 250}, "and 250 new ones are past the model's context of 256"),
        ({"top_p": 0}, '"top_p" must be above 0'),
        ({"temperature": 1e-50}, "which is greedy"),
        ({"top_k": 5}, 'unknown field "top_k"'),
        ({"thinking": "yes"}, "must be true or false"),
        ({"changes": [{"op": "patch", "layer": 1, "during": "both"}]}, "acts on the prompt alone"),
        ({"changes": [add(1, 1) | {"during": "reply", "positions": "all"}]}, "names tokens of the prompt"),
        ({"changes": [noise(1) | {"during": "reply"}]}, 'unknown field "during"'),
        ({"changes": [add(1, 1e39)]}, "an infinity or a NaN"),
        ({"prompts": make_prompts(1, reply="x"), "changes": []}, 'the tag "reply" has the name of an output column'),
    ],
)
def test_what_cannot_be_generated_is_refused(job, speaker, capsys, spec, message):
    assert sbcapture("run", write(job, speaker, **spec)) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("architecture", [*CONFIGS, "gemma4_text"])
def test_describe_gives_the_sizes_of_the_weights_and_the_cache(models, capsys, architecture):
    assert sbcapture("describe", models(architecture), "--json") == 0
    facts, network = json.loads(capsys.readouterr().out), Plain(models(architecture)).network
    result = network(torch.tensor([[7]]), use_cache=True)
    layer = (result.get("cache") or result["past_key_values"]).layers[0]
    assert facts["kv_width"] == layer.keys.numel() + layer.values.numel()
    assert (facts["parameters"], facts["vocabulary"]) == (network.num_parameters(), result.logits.shape[-1])
