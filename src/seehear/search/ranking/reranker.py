"""A cross-encoder, which reads a question together with a passage and so judges better than embeddings do."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from seehear.models.sessions import open_session

_MAX_QUERY_TOKENS = 48
_MAX_PASSAGE_TOKENS = 80


class Reranker:
    """An English BERT trained on MS MARCO. Each core takes a passage of its own."""

    def __init__(self, folder: Path, workers: int) -> None:
        from tokenizers import Tokenizer

        self._session = open_session(folder / "reranker.onnx", threads=1)
        self._workers = workers
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()

    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """Return the log odds that each passage answers `query`. Only a passage's beginning is read."""
        question = self._encode(query, _MAX_QUERY_TOKENS)
        answers = [self._encode(passage, _MAX_PASSAGE_TOKENS)[1:] for passage in passages]
        with ThreadPoolExecutor(self._workers) as pool:
            return list(pool.map(lambda answer: self._score_pair(question, answer), answers))

    def _encode(self, text: str, limit: int) -> list[int]:
        *ids, separator = self._tokenizer.encode(text).ids
        return [*ids[:limit], separator]

    def _score_pair(self, question: list[int], answer: list[int]) -> float:
        ids = np.array([question + answer], dtype=np.int64)
        types = np.array([[0] * len(question) + [1] * len(answer)], dtype=np.int64)
        return float(self._session.run(None, {"ids": ids, "types": types})[0].item())
