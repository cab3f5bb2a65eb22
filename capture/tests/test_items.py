"""Items as researchers have them: chats of several turns, options as texts, and one prompt with two completions."""

import math

import pytest
import torch
from plain import Plain
from tiny import add, chat, record, run, sbcapture, write_job

TURNS = [
    *chat("Be brief.", "Name a tree."),
    {"role": "assistant", "content": "An elm."},
    {"role": "user", "content": "Which word is unlike it?"},
]


def logprob(plain, tokens, text, change=None):
    """Return the log-probability that the answer begins with text, token by token."""
    answer = plain.tokenizer.encode(text, add_special_tokens=False)
    return sum(plain.forward(tokens, change, answer=answer[:i])[0][token].item() for i, token in enumerate(answer))


def test_every_turn_of_a_chat_reaches_the_model(job, llama):
    plain = Plain(llama)
    (row,) = run(write_job(job, llama, prompts=[{"messages": TURNS, "options": ["A", "B"]}])).to_pylist()
    assert row["tokens"] == len(plain.tokens(TURNS))
    assert row["logprob_A"] == pytest.approx(logprob(plain, plain.tokens(TURNS), "A"), abs=1e-4)


def ask(job, model, texts, version=4, **spec):
    prompt = {"messages": TURNS, "options": list("ABCD")[: len(texts)], "option_texts": texts}
    return run(write_job(job, model, prompts=[prompt], version=version, **spec)).to_pylist()[0]


def test_an_option_is_scored_by_its_text_and_named_by_its_letter(job, llama):
    plain, texts = Plain(llama), ["a hen", "a very unlike cat", "dog"]
    row = ask(job, llama, texts, interventions=[add(2, 1)])
    want = {name: logprob(plain, plain.tokens(TURNS), text, add(2, 1)) for name, text in zip("ABC", texts, strict=True)}
    assert {name[8:]: row[name] for name in row if name.startswith("logprob_")} == pytest.approx(want, abs=1e-4)
    assert row["answer"] == max(want, key=want.get)
    assert ask(job, llama, texts[::-1], interventions=[add(2, 1)])["logprob_C"] == pytest.approx(want["A"], abs=1e-4)


def test_no_answer_counts_for_two_options(job, llama):
    plain = Plain(llama)
    one, ten, hundred = (math.exp(logprob(plain, plain.tokens(TURNS), text)) for text in ("1", "10", "100"))
    row = ask(job, llama, ["10", "1", "100", "10"])
    want = [(ten - hundred) / 2, one - ten, hundred, (ten - hundred) / 2]
    assert [row[f"logprob_{name}"] for name in "ABCD"] == pytest.approx([*map(math.log, want)], abs=2e-5)
    assert row["mass"] == pytest.approx(one, rel=1e-4)


def test_option_texts_are_a_tag_in_an_earlier_version(job, llama):
    plain, row = Plain(llama), ask(job, llama, ["hen", "dog"], version=3)
    assert row["option_texts"] == ["hen", "dog"]
    assert row["logprob_A"] == pytest.approx(logprob(plain, plain.tokens(TURNS), "A"), abs=1e-4)


@pytest.mark.parametrize(("options", "texts"), [("AB", ["hen"]), ("AA", ["hen", "dog"]), ("AB", ["hen", " "])])
def test_option_texts_must_match_the_options(job, llama, capsys, options, texts):
    prompt = {"messages": TURNS, "options": list(options), "option_texts": texts}
    assert sbcapture("run", write_job(job, llama, prompts=[prompt], version=4)) == 1
    assert '"option_texts"' in capsys.readouterr().err


@pytest.mark.parametrize("shortcuts", ["none", "batch", "prefix"])
def test_the_loss_on_a_whole_target_is_its_negative_log_probability(job, llama, shortcuts):
    plain, targets = Plain(llama), {"Which?": "a very unlike cat", "Which word?": "A", "Which one?": "a hen"}
    examples = [{"messages": chat("Be brief.", question), "target": target} for question, target in targets.items()]
    write_job(job, llama, "train", examples, version=4, training={"steps": 1, "batch": 3, "whole_target": True})
    assert sbcapture("train", job, "--shortcuts", shortcuts) == 0
    want = -sum(logprob(plain, plain.tokens(example["messages"]), example["target"]) for example in examples) / 3
    assert record(job)["loss"] == pytest.approx([want], rel=1e-3)
    assert (record(job)["environments"][0]["shortcuts"] or ["none"], record(job)["notes"]) == ([shortcuts], [])


@pytest.mark.parametrize(
    ("completions", "spans", "read"),
    [(["(A)", "(B)"], "AB", slice(1, 2)), (["A cat", "Which word?"], ["A cat", "Which word?"], slice(None))],
    ids=["at-the-letter", "over-the-completion"],
)
def test_activations_over_each_of_a_prompts_completions(job, llama, completions, spans, read):
    """Each span is in the question too."""
    plain, question = Plain(llama), chat("Be brief.", "Which word?\n(A) A cat\n(B) A dog")
    prompts = [
        {"messages": [*question, {"role": "assistant", "content": completion}], "span": span}
        for completion, span in zip(completions, spans, strict=True)
    ]
    got = run(write_job(job, llama, "activations", prompts, layers=[2]))["activation"].to_pylist()
    for activation, completion in zip(got, completions, strict=True):
        answer = plain.tokenizer.encode(completion, add_special_tokens=False)
        stream = plain.forward(plain.tokens(question), answer=answer)[1][2]
        torch.testing.assert_close(torch.tensor(activation), stream[-len(answer) :][read].mean(0), atol=1e-4, rtol=0)
