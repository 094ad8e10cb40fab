"""Lays a drill's conversations out for one pass, in which whatever they begin with alike is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

ROUND_TO = 16  # tokens; each new shape costs the kernels a compilation


@dataclass
class Script:
    """One conversation as tokens."""

    paradigm: str
    tokens: list[int]
    taught: list[bool]  # the tokens that the model learns to write


class Pack:
    """The conversations as a trie, with a row for each node. A row attends to its own ancestors alone."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        rows: dict[tuple[int, int], int] = {}
        tokens: list[int] = []
        positions, targets = [], []
        self.paths: list[Tensor] = []  # each conversation's rows
        for owner, script in enumerate(scripts):
            path, last = [-1], len(script.taught) - 1 - script.taught[::-1].index(True)
            for position, token in enumerate(script.tokens[:last]):
                path.append(rows.setdefault((path[-1], token), len(rows)))
                if path[-1] == len(tokens):
                    tokens.append(token)
                    positions.append(position)
                if script.taught[position + 1]:
                    targets.append((path[-1], script.tokens[position + 1], owner))
            self.paths.append(torch.tensor(path[1:]))
        self.tokens, self.positions = padded(torch.tensor(tokens)), padded(torch.tensor(positions))
        # For each token that is learnt: the row that predicts it, the token, and its conversation.
        self.places, self.wanted, self.owners = torch.tensor(targets).T
        self.sees = torch.eye(len(self.tokens), dtype=torch.bool)
        for walked in self.paths:
            self.sees[walked[:, None], walked] |= torch.ones(len(walked), len(walked)).tril().bool()


def padded(rows: Tensor) -> Tensor:
    return torch.cat([rows, rows.new_zeros(-len(rows) % ROUND_TO, *rows.shape[1:])])
