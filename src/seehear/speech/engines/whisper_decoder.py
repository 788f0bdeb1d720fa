"""The words of each utterance."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from seehear.speech.audio import RATE, Floats, Mapper, cut, quietest_moment, sounding_seconds
from seehear.speech.engines.hallucinations import has_echo, is_broken, is_junk, letters
from seehear.speech.engines.whisper import FULL_SECONDS, Attempt, Whisper
from seehear.speech.languages import AUTO, is_chinese
from seehear.speech.transcript import join_text

# With less silence after the speech, or less input in all, Whisper loops or stops early.
_SILENCE_SECONDS = 3.0
_MIN_INPUT_SECONDS = 8.0
# Clips times beams. More are no faster, but need memory, and leave one core to finish alone.
_BATCH_HYPOTHESES = 15
_BEAM, _CAREFUL_BEAM = 3, 5
_TOKENS_PER_SECOND = 20
# An example of the style: Simplified, with punctuation, and small numbers in words.
_CHINESE_PROMPT = "以下是普通话的句子，一共二十五句。"
_RARE_LANGUAGE_ODDS = 0.001
# Whisper names these for noise and for indistinct English far more often than anyone speaks them.
_OVERGUESSED = dict.fromkeys(("cy", "haw", "jw", "la", "nn"), 0.02)

# Whisper sometimes stops at the end of a sentence. That shows as a slow pace, in UTF-8 bytes a second, a measure
# that is about the same in every script.
_SLOW_PACE, _SLOW_SHARE = 6.0, 0.7
_MIN_SPLIT_SECONDS = 6.0
_WORTHWHILE_GAIN = 1.2


@dataclass(frozen=True)
class Words:
    language: str
    text: str


def recognise(whisper: Whisper, clips: Sequence[Floats], language: str, run: Mapper = map) -> list[Words]:
    """With `auto`, each clip is heard in its own language. A clip that holds no speech gets no text."""
    encodings = list(run(lambda clip: _encoded(whisper, clip), clips))
    codes = _languages(whisper, clips, encodings, run) if language == AUTO else [language] * len(clips)
    texts: dict[int, str] = {}
    for code in dict.fromkeys(codes):
        own = [index for index in range(len(clips)) if codes[index] == code]
        heard = _BatchDecoder(whisper, code).texts([clips[i] for i in own], [encodings[i] for i in own], run)
        texts |= zip(own, heard, strict=True)
    return [Words(code, texts[index]) for index, code in enumerate(codes)]


def _encoded(whisper: Whisper, clip: Floats) -> Floats:
    """Neighbouring frames say much the same, and the decoder's time goes with their number."""
    return whisper.encode(clip, max(len(clip) / RATE + _SILENCE_SECONDS, _MIN_INPUT_SECONDS))[::2]


def _languages(whisper: Whisper, clips: Sequence[Floats], encodings: Sequence[Floats], run: Mapper) -> list[str]:
    """A clip alone is sometimes misjudged, so a language that the others do not speak needs strong evidence."""
    (guesses,) = run(whisper.language_odds, [encodings])
    odds = [{code: share * _OVERGUESSED.get(code, 1) for code, share in row.items()} for row in guesses]
    whole = sum(len(clip) for clip in clips) or 1
    shares = {
        code: sum(row[code] * len(clip) for row, clip in zip(odds, clips, strict=True)) / whole for code in odds[0]
    }
    return [max(row, key=lambda code: row[code] * (shares[code] ** 2 + _RARE_LANGUAGE_ODDS)) for row in odds]


@dataclass(frozen=True)
class _BatchDecoder:
    """Writes down clips of one language, and checks its work."""

    whisper: Whisper
    language: str

    @property
    def _beam(self) -> int:
        """Chinese is full of homophones, which only later words tell apart."""
        return _CAREFUL_BEAM if is_chinese(self.language) else _BEAM

    def texts(self, clips: list[Floats], encodings: list[Floats], run: Mapper) -> list[str]:
        order = sorted(range(len(clips)), key=lambda index: -len(clips[index]))
        count = -(-len(order) // (_BATCH_HYPOTHESES // self._beam))
        batches = [order[len(order) * n // count : len(order) * (n + 1) // count] for n in range(count)]
        decoded = run(lambda batch: self._decode([encodings[i] for i in batch], clips[batch[0]]), batches)
        attempts = dict(zip(order, (attempt for batch in decoded for attempt in batch), strict=True))
        usual = median(_pace(attempts[index].text, clip) for index, clip in enumerate(clips))
        slow = max(_SLOW_PACE, _SLOW_SHARE * usual)
        return list(run(lambda index: self._checked(clips[index], attempts[index], slow), range(len(clips))))

    def _checked(self, clip: Floats, attempt: Attempt, slow: float) -> str:
        broken = is_broken(attempt)
        text = "" if broken or is_junk(attempt) else attempt.text
        if len(clip) >= _MIN_SPLIT_SECONDS * RATE and (broken or (text and _pace(text, clip) < slow)):
            again = self._in_halves(clip, slow if broken or _pace(text, clip) < slow / 2 else 0)
            return again if len(letters(again)) > _WORTHWHILE_GAIN * len(letters(text)) else text
        if broken or has_echo(attempt):
            (attempt,) = self._decode([self.whisper.encode(clip, FULL_SECONDS)], clip, _CAREFUL_BEAM)
            return "" if is_broken(attempt) or is_junk(attempt) else attempt.text
        return text

    def _in_halves(self, clip: Floats, slow: float) -> str:
        seconds = len(clip) / RATE
        pause = quietest_moment(clip, seconds / 4, seconds * 3 / 4)
        halves = [cut(clip, 0, pause), cut(clip, pause, seconds)]
        attempts = self._decode([_encoded(self.whisper, half) for half in halves], max(halves, key=len))
        return join_text(*(self._checked(half, one, slow) for half, one in zip(halves, attempts, strict=True)))

    def _decode(self, encodings: list[Floats], longest: Floats, beam: int = 0) -> list[Attempt]:
        limit = round(_TOKENS_PER_SECOND * (len(longest) / RATE + 1))
        prompt = _CHINESE_PROMPT if is_chinese(self.language) else ""
        return self.whisper.decode(encodings, self.language, beam=beam or self._beam, max_tokens=limit, prompt=prompt)


def _pace(text: str, clip: Floats) -> float:
    return len(letters(text).encode()) / max(float(sounding_seconds(clip)[-1]), 1)
