"""The one memory of the words that are masked in a case. It knows them again, but cannot spell them."""

import hashlib
import secrets
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict, field_serializer

from tools.page.lookup.mentions import GAP, mentions


class HiddenWords(BaseModel):
    """Salted digests of terms. They are saved with the case, where they confirm a guess, and no more."""

    model_config = ConfigDict(frozen=True)

    salt: str = ""
    digests: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.digests)

    def __contains__(self, term: object) -> bool:
        return _digest(self.salt, str(term)) in self.digests

    def learning(self, terms: Iterable[str]) -> "HiddenWords":
        salt = self.salt or secrets.token_hex(8)
        digests = self.digests | {_digest(salt, term) for term in terms}
        return self if digests == self.digests else HiddenWords(salt=salt, digests=digests)

    def are_in(self, text: str) -> bool:
        return bool(self and mentions(text, self))

    def taken_from(self, text: str) -> str:
        for start, end in reversed(mentions(text, self) if self else []):
            text = text[:start] + GAP + text[end:]
        return text

    @field_serializer("digests")
    def _in_order(self, digests: frozenset[str]) -> list[str]:
        return sorted(digests)


def _digest(salt: str, term: str) -> str:
    return hashlib.blake2s(f"{salt} {term}".encode(errors="replace"), digest_size=6).hexdigest()
