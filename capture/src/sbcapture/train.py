"""sbcapture train: fits a LoRA adapter, with the loss on the answer alone."""

import json
import math
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import peft
import torch
from torch import Tensor

from .adapter import twin
from .checkpoint import Checkpoint
from .encode import Encoded
from .engine import Engine
from .errors import CaptureError, brief
from .files import atomic
from .job import Training
from .layout import Row
from .plan import Plan, make_plans
from .record import finished, heading, write_record
from .session import Session, note
from .tree import MOST_TOKENS, Tree, target_logprobs, trees_work
from .verify import verified_engine
from .workers import tell

CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
RECENT = 20  # steps in a loss that is shown: one step's says more of its examples than of the adapter


def train(session: Session, folders: list[Path]) -> None:
    """Under torchrun, each worker takes whole jobs."""
    settings, workers = session.settings, session.workers
    plans = make_plans(folders, settings)
    for plan in plans:
        if plan.job.kind != "train":
            raise CaptureError(f"{plan.job.folder}: this is no train job; use sbcapture run")
        if plan.adapter:
            raise CaptureError(f'{plan.job.folder}: training starts from the base model; leave "adapter" out')
    mine = [plan for plan in plans[workers.rank :: workers.count] if not finished(plan.job, plan.loaded())]
    with workers.share("training", sum(plan.job.training.steps for plan in mine)) as progress:
        for plan in mine:
            losses = []
            for loss in _fit(session, plan):
                losses.append(loss)
                progress.advance(1, f"loss {fmean(losses[-RECENT:]):.2f}")
            if not settings.quiet:
                first, last = fmean(losses[:RECENT]), fmean(losses[-RECENT:])
                tell(f"{plan.job.folder / 'out'}: the loss went from {first:.2f} to {last:.2f}")


def _fit(session: Session, plan: Plan) -> Iterator[float]:
    """Yield the loss of each step, those before a checkpoint too, then save the adapter."""
    settings = session.settings
    job, training, say = plan.job, plan.job.training, partial(note, plan.job)
    for message in sorted(plan.notes):
        say(message)
    base = session.model(plan)
    model = base.running(twin(base.network))
    padded = replace(settings, shortcuts=settings.shortcuts & {"batch"})
    engine = verified_engine(model, job, plan.chunks, padded, say)
    trees = "prefix" in settings.shortcuts and trees_work(engine, plan.prompts)
    torch.manual_seed(training.seed)
    adapted = _with_adapter(model.network, plan)
    parameters = [parameter for parameter in adapted.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, lr=training.learning_rate, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, partial(_rate, training))
    examples: Iterator[Encoded]
    examples = cycle(plan.prompts) if training.order == "given" else _shuffled(plan.prompts, training.seed)
    checkpoint = Checkpoint(plan, parameters, optimiser, schedule)
    losses = checkpoint.resume()
    if losses:
        say(f"training goes on after step {len(losses)}")
    examples = islice(examples, len(losses) * training.batch, None)
    yield from losses
    for step in range(len(losses), training.steps):
        loss = engine.fitting(partial(_gradient, engine, list(islice(examples, training.batch)), trees), say)
        if not math.isfinite(loss + float(torch.nn.utils.clip_grad_norm_(parameters, 1.0))):
            raise CaptureError(f'{job.folder}: the loss is not finite at step {step + 1}; lower "learning_rate"')
        optimiser.step()
        schedule.step()
        losses.append(float(f"{loss:.4g}"))
        checkpoint.save_if_due(losses)
        yield loss
    _save(adapted, plan)
    environment = model.environment() | {"shortcuts": sorted(engine.shortcuts | ({"prefix"} if trees else set()))}
    account = {"environments": [environment], "rows": 0, "notes": sorted(plan.notes), "loss": losses}
    write_record(job.folder, heading(job, plan.loaded()) | account, [CONFIG, WEIGHTS])
    checkpoint.remove()


def _with_adapter(network: Any, plan: Plan) -> Any:
    """Put a new adapter on the network, in place, so that the engine runs it."""
    training = plan.job.training
    # A Mamba mixer hands this layer's weight to its kernel, which would pass an adapter by.
    mixers = [name for name, module in network.named_modules() if type(module).__name__.endswith("Mixer")]
    config = peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=training.rank,
        lora_alpha=training.alpha,
        target_modules="all-linear",
        exclude_modules=[f"{name}.out_proj" for name in mixers] or None,
    )
    try:
        return peft.get_peft_model(network, config).eval()  # no dropout
    except ValueError as error:
        raise CaptureError(
            f"{plan.job.folder}: peft cannot put an adapter on {plan.job.model.name} ({brief(error)}); choose another"
        ) from error


def _rate(training: Training, step: int) -> float:
    """Rise over the first tenth of the steps, then fall in a straight line."""
    warm = training.steps // 10
    return (step + 1) / (warm + 1) if step < warm else (training.steps - step) / (training.steps - warm)


def _shuffled(prompts: list[Encoded], seed: int) -> Iterator[Encoded]:
    order = random.Random(seed)
    while True:
        yield from order.sample(prompts, len(prompts))


def _gradient(engine: Engine, examples: list[Encoded], trees: bool) -> float:
    """Leave the gradient of the mean loss in the parameters, in as many passes as memory needs."""
    engine.model.network.zero_grad()
    total = 0.0
    for part, logprobs in _passes(engine, examples, trees):
        targets = torch.tensor(
            [[token] for example in part for token in example.option_tokens[0]], device=logprobs.device
        )
        loss = -logprobs.gather(1, targets).sum() / len(examples)
        loss.backward()
        total += loss.item()
    return total


def _passes(engine: Engine, examples: list[Encoded], trees: bool) -> Iterator[tuple[Sequence[Encoded], Tensor]]:
    """Yield some examples and their log-probabilities, until all have had a turn."""
    if trees and len(tree := Tree(examples)) <= min(MOST_TOKENS, engine.batch_tokens):
        yield examples, tree.logprobs(engine)
        return
    for batch in engine.lay_out([Row(example.taught, 0, example) for example in examples]):
        yield [row.prompt for row in batch.rows], target_logprobs(engine, batch)


def _save(adapted: Any, plan: Plan) -> None:
    """Keep peft's two files, less the path that the model had on this machine and the order of a set."""
    folder = plan.job.folder
    with tempfile.TemporaryDirectory() as scratch:
        adapted.save_pretrained(scratch, save_embedding_layers=False)
        config = json.loads(Path(scratch, CONFIG).read_bytes())
        weights = Path(scratch, WEIGHTS).read_bytes()
    config |= {name: sorted(config[name]) for name in ("target_modules", "exclude_modules") if config[name]}
    config["base_model_name_or_path"] = plan.job.model.name
    for name, data in {CONFIG: json.dumps(config, indent=1).encode() + b"\n", WEIGHTS: weights}.items():
        with atomic(folder / "out" / name, folder) as path:
            path.write_bytes(data)
