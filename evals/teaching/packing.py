"""Puts conversations through the model so that whatever they share is computed once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

import torch
from torch import Tensor
from torch.nn import functional

from evals.teaching.reader import Picture, Script
from evals.teaching.student import KeysAndValues, Student

_ROUND_TO = 16  # tokens; each new shape costs the kernels a compilation
_PAST_TO = 8


@dataclass
class Tree:
    """Groups of conversations with one opening: a picture and its index, say. A group takes one pass."""

    groups: list[list[Script]]
    picture: Picture | None = None

    @property
    def scripts(self) -> list[Script]:
        return [script for group in self.groups for script in group]

    @property
    def opening(self) -> list[int]:
        """What all share, short of the first token that is learnt."""
        if len(self.groups) < 2:
            return []
        first = self.scripts[0]
        shared = _shared([script.tokens for script in self.scripts])
        length = min(shared, first.taught.index(True) - 1)
        return first.tokens[: length - length % _PAST_TO]

    @property
    def size(self) -> int:
        opening = len(self.opening)
        return opening + sum(size_of(group) - opening for group in self.groups)


def size_of(group: list[Script]) -> int:
    """The tokens of a pass, in which a shared beginning counts once."""
    rows = sorted(script.tokens for script in group)
    return sum(map(len, rows)) - sum(map(_shared, pairwise(rows)))


def _shared(rows: Sequence[list[int]]) -> int:
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False)))


def learn(student: Student, tree: Tree, weights: dict[str, float]) -> Counter[str]:
    """Add the tree's gradient to the student's. Returns each paradigm's summed loss."""
    opening, losses = tree.opening, Counter[str]()
    kept: KeysAndValues = []
    if opening:
        sees = torch.ones(len(opening), len(opening), dtype=torch.bool).tril()
        _, kept = student(_embedded(student, opening, tree.picture), torch.arange(len(opening)), sees)
    past = [layer.detach().requires_grad_(layer.requires_grad) for layer in kept]
    for group in tree.groups:
        by_paradigm = _losses(student, group, len(opening), past, tree.picture)
        torch.stack([weights[name] * loss for name, loss in by_paradigm.items()]).sum().backward()
        losses.update({name: float(loss.detach()) for name, loss in by_paradigm.items()})  # type: ignore[misc]
    if learning := [
        (layer, leaf.grad) for layer, leaf in zip(kept, past, strict=True) if layer.requires_grad
    ]:
        torch.autograd.backward(*zip(*learning, strict=True))
    return losses


def _losses(
    student: Student, group: list[Script], start: int, past: KeysAndValues, picture: Picture | None
) -> dict[str, Tensor]:
    """The conversations become a trie, in which a token attends to its own ancestors alone."""
    nodes: dict[tuple[int, int], int] = {}
    tokens: list[int] = []
    positions: list[int] = []
    paths, targets = [], []
    for script in group:
        path = [-1]
        for position, token in enumerate(script.tokens[:-1][start:], start):
            path.append(nodes.setdefault((path[-1], token), len(nodes)))
            if path[-1] == len(tokens):
                tokens.append(token)
                positions.append(position)
            if script.taught[position + 1]:
                targets.append((path[-1], script.tokens[position + 1], script.paradigm))
        paths.append(torch.tensor(path[1:]))
    padding = [0] * (-len(tokens) % _ROUND_TO)
    own = torch.eye(len(tokens + padding), dtype=torch.bool)
    for walked in paths:
        own[walked[:, None], walked] |= torch.ones(len(walked), len(walked), dtype=torch.bool).tril()
    sees = torch.cat([torch.ones(len(own), start, dtype=torch.bool), own], 1)
    hidden, _ = student(
        _embedded(student, tokens + padding, picture), torch.tensor(positions + padding), sees, past
    )
    places, wanted, names = zip(*targets, strict=True)
    logits = student.logits(hidden[[*places, *[0] * (-len(places) % _ROUND_TO)]])[: len(places)]
    each = functional.cross_entropy(logits, torch.tensor(wanted), reduction="none")
    return {
        name: each[torch.tensor([other == name for other in names])].sum() for name in dict.fromkeys(names)
    }


def _embedded(student: Student, tokens: list[int], picture: Picture | None) -> Tensor:
    embeddings, is_image = student.embeddings[tokens], torch.tensor(tokens) == student.image_token
    if picture and is_image.any():
        embeddings[is_image] = picture.features.to(embeddings.dtype)
    return embeddings
