"""Runs in the scorers' environment. Reads `[{language, reference, found}]` from stdin, and prints totals.

Words are compared after Whisper's normalisers. Chinese and Japanese count characters, folded to Simplified.
"""

import json
import re
import sys
import unicodedata

import jiwer
import numpy as np
from opencc import OpenCC
from scipy.optimize import linear_sum_assignment
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

_CHARACTER = re.compile(r"([\u3040-\u30ff\u3400-\u9fff])")
_ENGLISH, _BASIC, _SIMPLIFIED = EnglishTextNormalizer(), BasicTextNormalizer(), OpenCC("t2s")


def normalize_words(turns: list[dict], language: str) -> list[str]:
    """Return the words turn by turn, without those that were cut off ("kn-")."""
    spoken = " ".join(turn["text"] for turn in sorted(turns, key=lambda turn: turn["start"])).split()
    text = " ".join(word for word in spoken if not word.rstrip(".,?").endswith("-"))
    if language == "en":
        return _ENGLISH(text).split()
    return _CHARACTER.sub(r" \1 ", _BASIC(_SIMPLIFIED.convert(text))).split()


def count_errors(said: list[str], heard: list[str]) -> tuple[int, int]:
    """Return how many true words were missed or misheard, and how many words were added."""
    if not said or not heard:
        return len(said), len(heard)
    alignment = jiwer.process_words(" ".join(said), " ".join(heard))
    return alignment.substitutions + alignment.deletions, alignment.insertions


def count_errors_by_speaker(pair: dict) -> int:
    """Return cpWER's count: word errors speaker by speaker, under the best pairing of speakers."""
    said, heard = (
        [
            normalize_words([turn for turn in pair[side] if turn.get("speaker") == name], pair["language"])
            for name in {turn.get("speaker") for turn in pair[side]}
        ]
        for side in ("reference", "found")
    )
    size = max(len(said), len(heard))
    for side in (said, heard):
        side += [[]] * (size - len(side))
    costs = np.array([[sum(count_errors(one, other)) for other in heard] for one in said])
    return int(costs[linear_sum_assignment(costs)].sum())


def word_scores(pairs: list[dict]) -> dict[str, float]:
    texts = [[normalize_words(pair[side], pair["language"]) for side in ("reference", "found")] for pair in pairs]
    total = sum(len(said) for said, _ in texts)
    lost, added = np.sum([count_errors(*text) for text in texts], axis=0) / total
    cpwer = sum(map(count_errors_by_speaker, pairs)) / total
    return {"lost": lost, "error": lost + added, "cpwer": cpwer, "count": total}


def character_scores(pairs: list[dict]) -> dict[str, float]:
    """Return the mixed error rate of Chinese characters and other words, with numbers spelt out and no hesitations."""
    import cn2an

    def split(turns: list[dict]) -> list[str]:
        text = " ".join(turn["text"] for turn in sorted(turns, key=lambda turn: turn["start"]))
        text = _SIMPLIFIED.convert(unicodedata.normalize("NFKC", text.replace("[crosstalk]", "")))
        units = re.findall(r"\w+", _CHARACTER.sub(r" \1 ", cn2an.transform(text, "an2cn").lower()))
        return [unit for unit in units if unit not in ("嗯", "呃", "额", "um", "uh")]

    texts = [[split(pair[side]) for side in ("reference", "found")] for pair in pairs]
    total = sum(len(said) for said, _ in texts)
    return {"error": sum(sum(count_errors(*text)) for text in texts) / total, "count": total}


def speaker_scores(pairs: list[dict]) -> dict[str, float]:
    from pyannote.core import Annotation, Segment
    from pyannote.metrics.diarization import DiarizationErrorRate

    def annotation(turns: list[dict]) -> Annotation:
        marked = Annotation()
        for number, turn in enumerate(turns):
            marked[Segment(turn["start"], turn["end"]), number] = turn["speaker"]
        return marked.support()

    metric = DiarizationErrorRate(collar=0.5)
    for pair in pairs:
        metric(annotation(pair["reference"]), annotation(pair["found"]))
    shares = {name: metric[name] / metric["total"] for name in ("confusion", "missed detection", "false alarm")}
    return {"der": abs(metric), **shares}


if __name__ == "__main__":
    scorers = {"words": word_scores, "characters": character_scores, "speakers": speaker_scores}
    print(json.dumps(scorers[sys.argv[1]](json.load(sys.stdin))))
