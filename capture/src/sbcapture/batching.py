"""Groups prompts by the prefix that they share, and cuts the groups into chunks and batches.

All of it depends on the prompts alone, so every intervention and every worker sees the same batches.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from .encode import Encoded

CHUNK_TOKENS = 32_768  # bounds the residual stream that is kept for resuming, and the work that a kill loses
CHUNK_PROMPTS = 256  # bounds the logits that are held at once
PASS_TOKENS = 256  # roughly what one more forward pass costs, in tokens


@dataclass(frozen=True)
class Chunk:
    prefix: int  # the number of leading tokens that all the prompts share
    prompts: tuple[Encoded, ...]  # shortest first


def make_chunks(prompts: Iterable[Encoded]) -> list[Chunk]:
    ordered = sorted(prompts, key=lambda prompt: (prompt.tokens, prompt.key))
    return [
        Chunk(group.prefix, piece)
        for group in _groups(ordered, depth=0)
        for piece in cut(sorted(group.prompts, key=lambda prompt: len(prompt.tokens)), CHUNK_TOKENS, CHUNK_PROMPTS)
    ]


def cut(prompts: Sequence[Encoded], tokens: int, most: int) -> Iterator[tuple[Encoded, ...]]:
    """Cut prompts, shortest first, into runs that hold at most so many tokens once padded."""
    start = 0
    for i, prompt in enumerate(prompts):
        if i > start and (i - start == most or (i - start + 1) * len(prompt.tokens) > tokens):
            yield tuple(prompts[start:i])
            start = i
    yield tuple(prompts[start:])


def _groups(prompts: list[Encoded], depth: int) -> list[Chunk]:
    """Walk the trie of sorted prompts. A branch stays apart if its longer prefix saves more than a pass."""
    first, last = prompts[0].tokens, prompts[-1].tokens
    limit = min(prompt.span[0] for prompt in prompts)  # what is read must lie after the prefix
    shared = next((i for i in range(limit) if first[i] != last[i]), limit)
    if len(prompts) == 1 or depth == 100:
        return [Chunk(shared if len(prompts) > 1 else 0, tuple(prompts))]
    apart: list[Chunk] = []
    pool: list[Encoded] = []
    for _, branch in groupby(prompts, key=lambda prompt: prompt.tokens[shared] if prompt.span[0] > shared else None):
        members = list(branch)
        for group in _groups(members, depth + 1) if members[0].span[0] > shared else [Chunk(0, tuple(members))]:
            if len(group.prompts) * (group.prefix - shared) - group.prefix > PASS_TOKENS:
                apart.append(group)
            else:
                pool.extend(group.prompts)
    if depth == 0 and (len(pool) - 1) * shared < PASS_TOKENS:
        shared = 0
    return [*apart, Chunk(shared, tuple(pool))] if pool else apart
