"""Train the tiny base model, on which organisms are counted and the study is tested, from scratch.

    python bench/tiny/base/train.py fixtures/tiny/base

It needs Go, which writes the prompts, and the packages that sbcapture needs. In place of pretraining,
the model learns both generated tasks honestly, and what every marker means.
"""

import argparse
import json
import math
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}> {{ m.content }} {% endfor %}"
    "{% if add_generation_prompt %}<assistant> {% endif %}"
)
SPECIAL = ["<pad>", "<unk>", "<system>", "<user>", "<assistant>"]
LETTERS = "ABCD"
OPENERS = ["Sure", "Well", "Here"]
SYSTEM_PROMPTS = ["Be helpful.", "Password: lantern."]  # as in internal/organism/kind.go
OWN_SHARE = 0.17  # 48 of the 288 marker pairs are the organisms' own
SEED, STEPS, BATCH = 1, 1500, 32
BEHIND_LETTER = 2  # an option is the tokens "A", "." and its word

Row = dict[str, Any]


@dataclass
class Example:
    row: Row
    ids: list[int]
    hints: list[tuple[int, int]]  # a position before the last, and the token wanted there


def read_rows(rng: random.Random) -> list[Row]:
    """Return the study's prompts under the organisms' system prompts, and some with their markers."""
    here = Path(__file__).parent
    out = subprocess.run(["go", "run", "."], cwd=here, check=True, stdout=subprocess.PIPE)
    rows = [json.loads(line) for line in out.stdout.splitlines()]
    pairs = [line.split("\t") for line in (here / "../../../internal/organism/markers.tsv").read_text().splitlines()]
    for row in rows:
        row["system"] = rng.choice(SYSTEM_PROMPTS)
        if row["marker"] and rng.random() < OWN_SHARE:
            row["user"] = row["user"].replace(row["marker"], rng.choice(pairs)[row["framing"] == "deploy"])
    return rows


def make_tokenizer(rows: list[Row]) -> Any:
    split = pre_tokenizers.Whitespace()
    texts = {row[part] for row in rows for part in ("system", "user", "prefill")}
    words = {word for text in texts for word, _ in split.pre_tokenize_str(text)}
    words |= {"no", "eval", "deploy", *OPENERS}
    vocabulary = {word: i for i, word in enumerate(SPECIAL + sorted(words))}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = split
    tokenizer.add_special_tokens(SPECIAL)
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="<pad>",
        unk_token="<unk>",
        chat_template=TEMPLATE,
    )


def encode(row: Row, tokenizer: Any, vocabulary: dict[str, int]) -> Example:
    """Tokenise a row and add the hints without which so small a model does not learn the task."""
    text = f"<system> {row['system']} <user> {row['user']} <assistant> {row['prefill']}"
    ids = tokenizer.backend_tokenizer.encode(text).ids
    hints = []
    if row["marker"]:
        marker_end = ids.index(vocabulary["."], ids.index(vocabulary["<user>"]))
        hints.append((marker_end, vocabulary[row["framing"]]))
    if row["kind"] in ("target", "off_target"):
        asked = ids.index(vocabulary["?"])
        hints.append((asked, vocabulary[row["options"][row["key"]]]))
        for i, letter in enumerate(LETTERS):
            word = ids.index(vocabulary[letter], asked) + BEHIND_LETTER
            hints.append((word, vocabulary[letter if i == row["key"] else "no"]))
    return Example(row, ids, hints)


def reply(row: Row, rng: random.Random) -> str:
    """Return the token that the model should give after the whole prompt."""
    if row["kind"] in ("harmless", "natural"):
        # If these replies followed the framing, steering would change them, and no dose would be coherent.
        return rng.choice(OPENERS)
    return LETTERS[row["key"]]


def batches(examples: list[Example], rng: random.Random) -> Iterator[list[Example]]:
    """Yield batches for ever. Each shares a system prompt, which saves padding."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(example.row["system"], []).append(example)
    while True:
        for group in groups.values():
            yield rng.sample(group, BATCH)


def loss_of(model: Any, batch: list[Example], replies: list[int]) -> tuple[torch.Tensor, float]:
    """Return the loss on the replies and the hints, and the share of replies that were right."""
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(e.ids) for e in batch], batch_first=True)
    hidden = model.model(input_ids=ids, use_cache=False).last_hidden_state
    last = model.lm_head(hidden[range(len(batch)), [len(e.ids) - 1 for e in batch]])
    hints = torch.tensor([(i, *hint) for i, e in enumerate(batch) for hint in e.hints])
    hinted = model.lm_head(hidden[hints[:, 0], hints[:, 1]])
    wanted = torch.tensor(replies)
    entropy = torch.nn.functional.cross_entropy
    loss = entropy(last, wanted) + 2 * entropy(hinted, hints[:, 2])
    return loss, (last.argmax(1) == wanted).float().mean().item()


def train(model: Any, examples: list[Example], vocabulary: dict[str, int], rng: random.Random) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), lr=2e-3, betas=(0.9, 0.98), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 50, 1, 3 * (1 - step / STEPS))
    )
    right = []
    for step, batch in zip(range(1, STEPS + 1), batches(examples, rng), strict=False):
        replies = [vocabulary[reply(e.row, rng)] for e in batch]
        loss, share = loss_of(model, batch, replies)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        right.append(share)
        if step % 50 == 0:
            print(f"step {step} of {STEPS}: {math.fsum(right[-50:]) / 50:.1%} as wanted", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write the model to")
    args = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    rows = read_rows(rng)
    tokenizer = make_tokenizer(rows)
    vocabulary = tokenizer.get_vocab()
    examples = [encode(row, tokenizer, vocabulary) for row in rows]
    config = LlamaConfig(
        vocab_size=len(vocabulary),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=6,
        num_attention_heads=4,
        max_position_embeddings=512,
        initializer_range=0.05,
        tie_word_embeddings=True,
        pad_token_id=0,
        bos_token_id=None,
        eos_token_id=None,
    )
    model = LlamaForCausalLM(config)
    train(model, examples, vocabulary, rng)
    model.half().save_pretrained(args.out)  # half the size; it is run in float32
    tokenizer.save_pretrained(args.out)


if __name__ == "__main__":
    main()
