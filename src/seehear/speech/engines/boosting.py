"""Favouring the user's vocabulary during a search over tokens."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from seehear.speech.audio import Floats

WORD_START = "▁"
# Log probability for each letter of a term. A path that leaves the term gives it all back.
_LETTER_BONUS = 1.5
_MAX_BONUS = 12.0


class Booster:
    """A bonus for tokens that spell a term, in any case and however they split it.

    A search keeps for each hypothesis the start of a term that its text ends in, such as `▁kuber`.
    """

    def __init__(self, tokens: Sequence[str], terms: Sequence[str]) -> None:
        self._tokens = [token.lower() for token in tokens] if terms else []
        self._terms = {WORD_START + WORD_START.join(term.lower().split()) for term in terms}
        self.has_terms = bool(terms)
        self._prefixes = {term[:size] for term in self._terms for size in range(1, len(term) + 1)}
        self._ids: dict[str, list[int]] = defaultdict(list)
        for number, token in enumerate(self._tokens):
            self._ids[token].append(number)
        self._ends_word = np.array([not token[:1].isalnum() for token in self._tokens])
        self._bonuses: dict[str, Floats] = {}

    def boost(self, prefix: str, scores: Floats) -> Floats:
        """Return `scores`, whose last is the blank's, with what each token gains or gives back after `prefix`."""
        if not self.has_terms:
            return scores
        if prefix not in self._bonuses:
            self._bonuses[prefix] = self._compute_bonuses(prefix)
        return scores + self._bonuses[prefix]

    def advance(self, prefix: str, token: int) -> str:
        """Return the start of a term that the text ends in after `token`."""
        if not self.has_terms:
            return ""
        text = self._tokens[token]
        return next((option for option in (prefix + text, text) if option in self._prefixes), "")

    def finish(self, prefix: str) -> float:
        """Return the change of score for a text that ends in `prefix`."""
        return 0.0 if prefix in self._terms else -_earn(prefix)

    def _compute_bonuses(self, prefix: str) -> Floats:
        kept = self._ends_word & (prefix in self._terms)
        leaving = np.where(kept, 0.0, -_earn(prefix)).astype(np.float32)
        bonuses = np.append(leaving, np.float32(0))
        for longer in self._prefixes:
            bonuses[self._ids.get(longer, [])] += _earn(longer)
        for longer in self._prefixes:
            if prefix and longer.startswith(prefix):
                bonuses[self._ids.get(longer.removeprefix(prefix), [])] = _earn(longer) - _earn(prefix)
        return bonuses


def _earn(prefix: str) -> float:
    """Return the bonus for spelling `prefix`."""
    return min(_LETTER_BONUS * max(len(prefix) - 1, 0), _MAX_BONUS)
