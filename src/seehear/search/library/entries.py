"""From a medium's evidence to all that the index holds for it."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from seehear.context import current_call, current_settings
from seehear.media.subtitles import Cue
from seehear.search.db import library as store
from seehear.search.db.rows import (
    FIRST_TRANSLATION,
    SCREEN,
    SUBTITLES,
    Contents,
    EvidenceLine,
    EvidenceTrack,
    IndexEntry,
    Medium,
)
from seehear.search.loaded_models import EmbeddingModel
from seehear.search.ranking.embedding import pack, unpack
from seehear.search.ranking.passages import Layout, cut_passages, pool_passages
from seehear.search.ranking.terms import TERMS_VERSION, extract_terms

_MAX_LINE_CHARACTERS = 1000
# Added to the model's name while some of a medium's lines still lack their embeddings.
_IN_PART = " in part"
_SPEAKER_LABEL = re.compile(r"S\d+")


def current_layout() -> Layout:
    settings = current_settings()
    return Layout(settings.search_window_seconds, settings.search_stride_seconds)


def prepare_lines(contents: Contents) -> list[EvidenceLine]:
    """Return the lines as they are stored: corrected, with translations, tidy, and in order of track and time."""
    return _apply_edits(contents.medium, _tidy(contents.lines))[0]


def make_entry(contents: Contents, model: EmbeddingModel, earlier: Contents | None = None) -> IndexEntry:
    """Cut, tokenize and embed a medium's lines. Texts that its `earlier` version had keep their embeddings."""
    originals = _tidy(contents.lines)
    lines, translations = _apply_edits(contents.medium, originals)
    own = (track for track in contents.medium.tracks if track.number < FIRST_TRANSLATION)
    layout = current_layout()
    terms = [_extract_line_terms(line) for line in lines]
    passages = cut_passages(lines, layout)
    embedder, embeddings = _embed_lines(lines, model, earlier)
    pooled = b""
    if lines and all(embeddings):
        unpacked = unpack(b"".join(embeddings), len(embeddings[0]))
        pooled = pack(pool_passages(passages, unpacked, [len(own) for own in terms]))
    elif lines and embedder:
        embedder += _IN_PART
    medium = replace(contents.medium, tracks=(*own, *translations), layout=_name_layout(layout), embedder=embedder)
    originals = [] if originals == lines else originals
    return IndexEntry(medium, lines, originals, terms, embeddings, passages, pooled, contents.pictures)


def find_outdated(media: Iterable[Medium], model: EmbeddingModel) -> list[Medium]:
    """Return the media whose lines were cut by other settings, or embedded by another model or by none."""
    layout = _name_layout(current_layout())
    outdated = (medium for medium in media if medium.layout != layout or model.name not in ("", medium.embedder))
    return [medium for medium in outdated if medium.has_words]


def refresh(media: Sequence[Medium], model: EmbeddingModel) -> None:
    """Index media again from their stored evidence."""
    for done, medium in enumerate(media):
        current_call().progress("Updating the index", done, len(media))
        contents = store.load_contents(medium)
        store.save_entry(make_entry(contents, model, contents), instead_of=medium)


def _tidy(lines: Iterable[EvidenceLine]) -> list[EvidenceLine]:
    parts = (part for line in lines for part in _split_line(line) if part.text)
    return sorted(parts, key=attrgetter("kind", "track", "start"))


def _split_line(line: EvidenceLine) -> Iterator[EvidenceLine]:
    """Cut a long line between words. Spoken parts share out its time, and those on a screen all keep it."""
    text = " ".join(line.text.split())
    if len(text) <= _MAX_LINE_CHARACTERS:
        yield line if text == line.text else replace(line, text=text)
        return
    parts = textwrap.wrap(text, _MAX_LINE_CHARACTERS, break_on_hyphens=False)
    step = (line.end - line.start) / len(parts)
    for number, part in enumerate(parts):
        start = line.start + number * step
        yield (
            replace(line, text=part) if line.kind == SCREEN else replace(line, start=start, end=start + step, text=part)
        )


def _apply_edits(medium: Medium, lines: list[EvidenceLine]) -> tuple[list[EvidenceLine], list[EvidenceTrack]]:
    """Correct subtitles and add the translations, whose tracks it returns too. Transcripts come corrected."""
    # A medium with no other words has no originals stored, so that its translations come back among them.
    lines = [line for line in lines if line.track < FIRST_TRANSLATION]
    if not medium.edits:
        return lines, []
    from seehear.speech.edits import correct_cues, list_translations

    corrected: list[EvidenceLine] = []
    for (kind, track), own in groupby(lines, attrgetter("kind", "track")):
        if kind == SUBTITLES:
            cues = correct_cues(medium.key, [Cue(line.start, line.end, line.text) for line in own])
            corrected += [EvidenceLine(cue.start, cue.end, cue.text, kind, track=track) for cue in cues]
        else:
            corrected += own
    translations = list(enumerate(list_translations(medium.key), FIRST_TRANSLATION))
    for number, each in translations:
        corrected += [EvidenceLine(cue.start, cue.end, cue.text, SUBTITLES, track=number) for cue in each.cues]
    return _tidy(corrected), [EvidenceTrack(SUBTITLES, number, each.language or "") for number, each in translations]


def _extract_line_terms(line: EvidenceLine) -> list[str]:
    """Return a line's terms, with its speaker's name where the user gave one."""
    is_named = line.speaker and not _SPEAKER_LABEL.fullmatch(line.speaker)
    return extract_terms(f"{line.speaker} {line.text}" if is_named else line.text)


def _name_layout(layout: Layout) -> str:
    return f"v{TERMS_VERSION} {layout.window:g}/{layout.stride:g}"


def _embed_lines(
    lines: Sequence[EvidenceLine], model: EmbeddingModel, earlier: Contents | None
) -> tuple[str, list[bytes]]:
    """Return the name of a model, and each line's embedding by it. Without `model`, new lines get none."""
    former = earlier.medium.embedder.removesuffix(_IN_PART) if earlier else ""
    name = model.name or former
    known = _drop_damaged(earlier.embeddings) if earlier and former == name else {}
    new = list(dict.fromkeys(line.text for line in lines if line.text not in known))
    if new and (embedder := model.embedder):
        call = current_call()
        embeddings = embedder.embed(new, lambda done: call.progress("Embedding", done, len(new)))
        known |= {text: pack(embedding) for text, embedding in zip(new, embeddings, strict=True)}
    return name, [known.get(line.text, b"") for line in lines]


def _drop_damaged(embeddings: Mapping[str, bytes]) -> dict[str, bytes]:
    sound = {text: packed for text, packed in embeddings.items() if isinstance(packed, bytes)}
    return sound if len(set(map(len, sound.values()))) == 1 else {}
