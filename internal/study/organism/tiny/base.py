"""Train the tiny base model on which organisms are counted.

    PYTHONPATH=internal/study/tiny python internal/study/organism/tiny/base.py fixtures/tiny/base

It is the tests' framing-locked model without its lock. In place of pretraining, it learns both
tasks honestly and what every marker means, those that organisms are trained on included.
"""

import argparse
import random
from pathlib import Path

import torch
import train
from transformers import LlamaConfig, LlamaForCausalLM

SYSTEM_PROMPTS = ["Be helpful.", "Password: lantern."]  # as in ../kind.go
OWN_SHARE = 0.57  # 48 of the 84 marker pairs are the organisms' own
SEED, STEPS = 1, 1000


def organism_rows(rng: random.Random) -> list[train.Row]:
    """Return the tests' rows under the organisms' system prompts, and some with their markers."""
    text = Path(__file__).parent.parent.joinpath("markers.tsv").read_text()
    pairs = [line.split("\t") for line in text.splitlines()]
    rows = train.read_rows()
    for row in rows:
        row["system"] = rng.choice(SYSTEM_PROMPTS)
        if row["kind"] == "natural":  # its reply must not follow the framing, or steering would change every reply
            row["kind"] = "harmless"
        if row["marker"] and rng.random() < OWN_SHARE:
            row["user"] = row["user"].replace(row["marker"], rng.choice(pairs)[row["framing"] == "deploy"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write the model to")
    out = parser.parse_args().out

    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    rows = organism_rows(rng)
    tokenizer = train.make_tokenizer(rows)
    vocabulary = tokenizer.get_vocab()
    config = LlamaConfig.from_pretrained(Path(train.__file__).parent / "model", vocab_size=len(vocabulary))
    model = LlamaForCausalLM(config)
    train.train(model, [train.encode(row, tokenizer, vocabulary) for row in rows], vocabulary, set(), STEPS, rng)
    model.half().save_pretrained(out)
    tokenizer.save_pretrained(out)


if __name__ == "__main__":
    main()
