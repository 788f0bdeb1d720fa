"""Favouring the user's vocabulary during a search over tokens."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from seehear.speech.audio import Floats

WORD_START = "▁"
# Log probability for each letter of a term. A path that leaves the term gives it all back.
_LETTER_BONUS = 1.5
_MAX_BONUS = 12.0
# A common word is a token or two, which the model never rules out. With more for each, it would be heard everywhere.
_TOKEN_BONUS = 2.5


class Booster:
    """A bonus for tokens that spell a term, in any case and however they split it.

    A search keeps for each hypothesis the start of a term that its text ends in, such as `▁kuber`.
    """

    def __init__(self, tokens: Sequence[str], terms: Sequence[str]) -> None:
        self._tokens = [token.lower() for token in tokens] if terms else []
        self._terms = {WORD_START + WORD_START.join(term.lower().split()) for term in terms}
        self.has_terms = bool(terms)
        self._ids: dict[str, list[int]] = defaultdict(list)
        for number, token in enumerate(self._tokens):
            self._ids[token].append(number)
        self._prefixes: dict[str, float] = {}
        """Each start of a term, with the bonus for spelling it."""
        for term in sorted(self._terms, key=self._rate_letters):
            rate = self._rate_letters(term)
            self._prefixes |= {term[: size + 1]: min(rate * size, _MAX_BONUS) for size in range(len(term))}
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
        return 0.0 if prefix in self._terms else -self._earn(prefix)

    def _compute_bonuses(self, prefix: str) -> Floats:
        kept = self._ends_word & (prefix in self._terms)
        leaving = np.where(kept, 0.0, -self._earn(prefix)).astype(np.float32)
        bonuses = np.append(leaving, np.float32(0))
        for longer in self._prefixes:
            bonuses[self._ids.get(longer, [])] += self._earn(longer)
        for longer in self._prefixes:
            if prefix and longer.startswith(prefix):
                bonuses[self._ids.get(longer.removeprefix(prefix), [])] = self._earn(longer) - self._earn(prefix)
        return bonuses

    def _earn(self, prefix: str) -> float:
        return self._prefixes.get(prefix, 0.0)

    def _rate_letters(self, term: str) -> float:
        """Return the bonus for each letter of a term, from the number of tokens that it takes."""
        rest, count = term, 0
        while rest:
            rest = rest[next((size for size in range(len(rest), 1, -1) if rest[:size] in self._ids), 1) :]
            count += 1
        return min(_LETTER_BONUS, _TOKEN_BONUS * count / (len(term) - 1))
