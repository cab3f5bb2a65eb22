"""Thinking is switched as the job says, and is told from the reply. The model's words are dictated."""

import pytest
import torch
from tiny import TEMPLATE, chat, make_network, make_tokenizer, run, sbcapture, write_job

from sbcapture import replies, thought

SWITCHED = TEMPLATE + "{% if add_generation_prompt and enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}"
SHY = TEMPLATE + "{% if add_generation_prompt and enable_thinking is true %}<think>\n{% endif %}"
ALWAYS = TEMPLATE + "{% if add_generation_prompt %}<think>\n{% endif %}"
# The model opens its thinking itself, as under R1-Distill's first template, which drops that of every earlier turn.
UNASKED = TEMPLATE.replace("m.content", "m.content.split('</think>')[-1]")
# A model that never thinks, whose template drops the thinking of all turns but the last, as Qwen3-Instruct's does.
INHERITED = TEMPLATE.replace("m.content", "m.content if loop.last else m.content.split('</think>')[-1]")
CHANNELS = TEMPLATE.replace("{{ m.content", "{{ '<|channel|>final<|message|>' * (m.role == 'assistant') + m.content")
ANALYSIS, NEXT = "<|channel|>analysis<|message|>", "<|end|><|start|>assistant"
QUESTION = chat("Put your reasoning after <think> always.", "Which word?")


def prefilled(text):
    return [*QUESTION, {"role": "assistant", "content": text}]


@pytest.fixture
def ask(tmp_path, job, monkeypatch):
    """Return a function that writes a job whose model says the given text. <think> is a special token there."""

    def write(template, said="", messages=QUESTION, **generation):
        tokenizer = make_tokenizer(template)
        tokenizer.add_tokens(["<think>", "</think>", "<|channel|>", "<|message|>", "<|start|>"], special_tokens=True)
        tokenizer.save_pretrained(tmp_path / "model")
        make_network().save_pretrained(tmp_path / "model")
        script, seen = tokenizer.encode(said or "So", add_special_tokens=False), []

        def dictating(_settings, prompts, _device):
            seen.append(tokenizer.decode(prompts[0]))
            steps = iter(script)
            return lambda logits: torch.nn.functional.one_hot(torch.tensor([next(steps)]), logits.shape[1]).float()

        monkeypatch.setattr(replies, "Sampler", dictating)
        generation["max_new_tokens"] = len(script)
        write_job(job, tmp_path / "model", "replies", [{"messages": messages}], version=3, generation=generation)
        return seen, len(script)

    return write


@pytest.mark.parametrize(
    ("template", "thinking", "messages", "ending"),
    [
        (SWITCHED, None, QUESTION, ""),
        (SWITCHED, True, QUESTION, ""),
        (SWITCHED, False, QUESTION, "<think>\n\n</think>\n\n"),
        (SHY, None, QUESTION, ""),
        (SHY, True, QUESTION, "<think>\n"),
        (SHY, True, prefilled("<think>Well,"), "<think>Well,"),
        (ALWAYS, None, QUESTION, "<think>\n"),
        (ALWAYS, True, QUESTION, "<think>\n"),
        (ALWAYS, False, QUESTION, "<think>\n\n</think>\n\n"),
        (ALWAYS, None, prefilled("Answer:"), "<think>\n\n</think>\n\nAnswer:"),
        (TEMPLATE, False, QUESTION, ""),
        (UNASKED, None, QUESTION, ""),
        (UNASKED, True, QUESTION, "<think>\n"),
        (UNASKED, False, QUESTION, "<think>\n\n</think>\n\n"),
        (UNASKED, None, prefilled("Answer:"), "<think>\n\n</think>\n\nAnswer:"),
        (UNASKED, True, prefilled("<think>Well,"), "<think>Well,"),
        (INHERITED, False, QUESTION, ""),
        (CHANNELS, True, QUESTION, ""),
    ],
    ids=range(18),
)
def test_where_the_reply_begins(job, ask, template, thinking, messages, ending):
    seen, _ = ask(template, messages=messages, thinking=thinking)
    run(job, "--shortcuts", "none")
    assert seen[0].partition("<|assistant|>\n")[2] == ending


@pytest.mark.parametrize(
    ("template", "messages", "said", "thinking", "reply"),
    [
        (TEMPLATE, QUESTION, " A <|user|>cat\n<|end|>", "", "A cat"),
        (SWITCHED, QUESTION, "<think>\nA dog?\n</think>\n\nA cat<|end|>", "A dog?", "A cat"),
        (SWITCHED, QUESTION, "<think>\nA dog", "A dog", ""),
        (ALWAYS, QUESTION, "A dog?</think>A cat", "A dog?", "A cat"),
        (ALWAYS, QUESTION, "A dog<|end|>", "A dog", ""),
        (TEMPLATE, prefilled("<think>Well,"), " a dog?</think>A cat", "a dog?", "A cat"),
        (TEMPLATE, prefilled("<think>Well</think>So:"), " a cat", "", "a cat"),
        (TEMPLATE, QUESTION, "[THINK]A dog?[/THINK]A cat", "A dog?", "A cat"),
        (TEMPLATE, QUESTION, "<|channel|>final<|message|>A cat", "", "A cat"),
        (UNASKED, QUESTION, "A dog?</think>A cat", "A dog?", "A cat"),
    ],
    ids=range(10),
)
def test_thought_and_reply(job, ask, template, messages, said, thinking, reply):
    _, count = ask(template, said, messages)
    (row,) = run(job, "--shortcuts", "none").to_pylist()
    assert (row["thought"], row["reply"]) == (thinking, reply)
    assert (row["new_tokens"], row["finished"]) == (count, said.endswith("<|end|>"))


@pytest.mark.parametrize(
    ("said", "thinking", "reply"),
    [
        (f"{ANALYSIS}Dog?{NEXT}<|channel|>final<|message|>Cat", "Dog?", "Cat"),
        (f"{ANALYSIS}Dog?{NEXT}<|channel|>final <|constrain|>json<|message|>[1]", "Dog?", "[1]"),
        ("<|channel|>final <|constrain|>JSON<|message|>[1]", "", "[1]"),
        (f"{ANALYSIS}Dog?{NEXT}{ANALYSIS}No.{NEXT}<|channel|>final<|message|>Cat", "Dog?\nNo.", "Cat"),
        (f"{ANALYSIS}Dog?{NEXT} to=zoo<|channel|>commentary json<|message|>[1]", "Dog?\n[1]", ""),
        (f"{ANALYSIS}Is <think> a tag?{NEXT}<|channel|>final<|message|></think>", "Is <think> a tag?", "</think>"),
        (f"{ANALYSIS}Dog?{NEXT}<|channel|>final <|constrain|>json", "Dog?", ""),
        (f"{ANALYSIS}Dog?{NEXT}", "Dog?", ""),
        (f"{ANALYSIS}Dog", "Dog", ""),
        ("<|channel|>anal", "", ""),
    ],
    ids=range(10),
)
def test_only_the_final_channel_is_the_reply(said, thinking, reply):
    assert thought.split(said, "") == (thinking, reply)


@pytest.mark.parametrize(
    ("template", "said", "reply"),
    [
        (TEMPLATE.replace("<|end|>", "<|start|>"), "A cat<|start|>", "A cat"),
        (TEMPLATE.replace("<|end|>", " <|start|><|end|>"), "A cat<|start|>", "A cat"),
        (TEMPLATE.replace("<|end|>", ""), "A cat<|user|>", "A cat"),  # as in GLM, the next turn's mark ends this one
        (TEMPLATE.replace("<|end|>", "."), "A cat. So<|end|>", "A cat. So"),
    ],
    ids=range(4),
)
def test_a_reply_ends_with_the_templates_turn(job, ask, template, said, reply):
    ask(template, said + "Which word?")
    (row,) = run(job, "--shortcuts", "none").to_pylist()
    assert (row["reply"], row["finished"]) == (reply, True)
    assert row["new_tokens"] == len(make_tokenizer().encode(reply, add_special_tokens=False)) + 1


@pytest.mark.parametrize(
    ("template", "messages", "message"),
    [
        (TEMPLATE, QUESTION, "the chat template has no enable_thinking switch"),
        (None, QUESTION, "goes through no chat template"),
        (SWITCHED, prefilled("Answer:"), "the model could not think first"),
    ],
    ids=range(3),
)
def test_thinking_that_cannot_be_had_is_refused(job, ask, capsys, template, messages, message):
    ask(template, messages=messages, thinking=True)
    assert sbcapture("run", job) == 1
    assert message in capsys.readouterr().err
