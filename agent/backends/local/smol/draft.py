"""Guesses a reply's next tokens from its prompt, which most of them are copied from.

A pass over several tokens costs little more than a pass over one, since reading the weights is most of it.
"""

from collections.abc import Sequence
from itertools import takewhile

LENGTHS = (0, 2, 4, 6, 8)  # how far to guess, by how many of the latest tokens have been seen together before


def draft(keys: Sequence[int | str]) -> list[int]:
    """What followed the longest, and then the latest, earlier occurrence of the end of `keys`."""
    longest, after = 0, 0
    for end in [at + 1 for at, key in enumerate(keys[:-1]) if key == keys[-1]]:
        matched = 1
        while matched < min(end, len(LENGTHS) - 1) and keys[end - matched - 1] == keys[-matched - 1]:
            matched += 1
        longest, after = max((longest, after), (matched, end))
    following = keys[after : after + LENGTHS[longest]]
    return [int(key) for key in takewhile(lambda key: isinstance(key, int), following)]
