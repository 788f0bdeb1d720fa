"""Running the extractors on one source, and keeping what an earlier run found where it still holds."""

import hashlib
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.files import decode_text
from seehear.locations import existing_file
from seehear.media.sidecars import find_sidecars
from seehear.media.subtitles import parse_cue_sheet, read_subtitle_file
from seehear.media.subtitles.coverage import explain_gaps
from seehear.media.suffixes import is_subtitle_file
from seehear.search.db.rows import SPEECH, SUBTITLES, VISUAL, Contents, EvidenceTrack, Medium, PackedPictures
from seehear.search.extractors import EXTRACTORS, Evidence, IndexOptions
from seehear.search.extractors.subtitles import make_subtitle_lines
from seehear.sources.resolution import Source, open_source
from seehear.store.identity import record_checksum
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.sources.downloads import OpenPage

FATAL_CODES = (ErrorCode.DISK_FULL, ErrorCode.DATABASE_DAMAGED, ErrorCode.DATABASE_ERROR, ErrorCode.NEWER_HOME)
"""These would fail every kind and every source in turn."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extraction:
    """A source's evidence. `failures` says why a kind that was asked for is not among it."""

    contents: Contents
    failures: tuple[str, ...] = ()


def stamp_sidecars(path: Path) -> str:
    """Return a value that changes when a subtitle file beside a medium comes, goes or is edited."""
    sidecars = [] if is_subtitle_file(path) else find_sidecars(path)
    facts = [(status.st_size, status.st_mtime_ns) for status in (sidecar.path.stat() for sidecar in sidecars)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12] if facts else ""


def find_current_kinds(medium: Medium, stamp: str, options: IndexOptions) -> set[str]:
    """Return the kinds whose stored evidence still holds, for a medium whose own file is unchanged."""
    kinds = {extractor.kind for extractor in EXTRACTORS if medium.versions.get(extractor.kind) == extractor.version}
    if medium.stamp != stamp:
        kinds.discard(SUBTITLES)
    is_asked_otherwise = (medium.origin == SPEECH or options.speakers is not None) and options.speech_digest not in (
        "",
        medium.speech_options,
    )
    if not medium.is_whole or medium.stand_in or is_asked_otherwise:
        kinds.discard(SPEECH)
    return kinds


def is_up_to_date(medium: Medium, stamp: str, options: IndexOptions) -> bool:
    """Tell whether a medium, whose own file is unchanged, holds all that indexing it would store."""
    wanted = {extractor.kind for extractor in EXTRACTORS if options.wants(extractor)}
    if not medium.is_url and is_subtitle_file(Path(medium.location)):
        wanted = {SUBTITLES}
    return wanted <= find_current_kinds(medium, stamp, options)


def extract_file(location: str, key: str, options: IndexOptions, earlier: Contents | None) -> Extraction:
    path = existing_file(location)
    if not is_subtitle_file(path):
        if options.needs_picture:
            record_checksum(path, key)
        return extract_source(
            replace(open_source(path), location=location, key=key), stamp_sidecars(path), options, earlier
        )
    file = read_subtitle_file(path)
    evidence = Evidence(make_subtitle_lines([file.cues]), stands_for_speech=True, note=file.fault or "")
    end = max((cue.end for cue in file.cues), default=0)
    return Extraction(_assemble_subtitles(Medium(location, key, path.stem, end, "indexed"), evidence))


def extract_page(page: "OpenPage") -> Contents | None:
    """Return a site's subtitles. Where they stand for the speech they are the `origin`, and no download is needed."""
    tracks = []
    for track in page.subtitles:
        with tolerate(SeehearError):
            tracks.append((track.language, parse_cue_sheet(decode_text(track.content)[0]).cues))
    # The longest first: a "forced" track holds only a few signs.
    tracks.sort(key=lambda track: -len(track[1]).bit_length())
    lines = make_subtitle_lines([cues for _, cues in tracks])
    video = page.page
    duration = video.duration or max((line.end for line in lines), default=0)
    if not (lines and video.identity):
        return None
    is_whole = not all(explain_gaps(cues, Span(0, duration)) for _, cues in tracks)
    evidence = Evidence(lines, labels=[language for language, _ in tracks], stands_for_speech=is_whole)
    return _assemble_subtitles(Medium(video.url, video.identity, video.title, duration, "indexed"), evidence)


def extract_source(source: Source, stamp: str, options: IndexOptions, earlier: Contents | None) -> Extraction:
    """Extract each kind that is wanted and that `earlier` lacks. A file that changed gets the kinds that it had."""
    if earlier is None or earlier.medium.key != source.key:
        options = options.add_kinds(earlier.medium.kinds) if earlier else options
        earlier = Contents(Medium(source.location, source.key, source.title, source.info.duration, "indexed"), [])
    old = replace(earlier.medium, location=source.location, source_title=source.title)
    options = options.add_kinds(old.kinds - old.versions.keys())
    wanted = {extractor.kind: extractor.version for extractor in EXTRACTORS if options.wants(extractor)}
    # Where an earlier run found nothing, it may have had no reason to look, so that is not relied on.
    lacking = wanted.keys() - (find_current_kinds(old, stamp, options) & old.kinds)
    found, errors = _run_extractors(source, options, lacking, earlier)
    _require_evidence(source, options, found, errors)
    is_speech_new = SPEECH in lacking - errors.keys()
    medium = replace(
        old,
        duration=source.info.duration,
        added_by="indexed",
        covered=source.info.duration if is_speech_new or SPEECH not in found else old.covered,
        versions={kind: version for kind, version in {**old.versions, **wanted}.items() if kind not in errors},
        is_still=source.info.is_still,
        damage=_join_sentences([old.damage, source.info.damage or ""]),
        stamp=stamp,
        speech_options=(is_speech_new and options.speech_digest) or old.speech_options,
    )
    failures = (f"Its {kind} evidence is not indexed. {error.message}" for kind, error in errors.items())
    return Extraction(_assemble(medium, found), tuple(failures))


def _run_extractors(
    source: Source, options: IndexOptions, lacking: set[str], earlier: Contents
) -> tuple[dict[str, Evidence], dict[str, SeehearError]]:
    """Return the evidence of each kind that applies, new where it is `lacking`. One that fails spoils no other."""
    found: dict[str, Evidence] = {}
    errors: dict[str, SeehearError] = {}
    for extractor in EXTRACTORS:
        kind = extractor.kind
        # Subtitles tell no speakers apart, so they do not stand in for speech of which those were asked.
        is_insisted = kind == SPEECH and (options.speakers is not None or _has_asked_speech(earlier.medium))
        if not extractor.applies_to(source, {} if is_insisted else found):
            continue
        is_lacking = kind in lacking
        try:
            found[kind] = extractor.extract(source, options, found) if is_lacking else _recall_evidence(earlier, kind)
        except SeehearError as error:
            if error.code in FATAL_CODES:
                raise
            _log.debug("The extractor of %s failed: %s", kind, error.message)
            errors[kind] = error
            found[kind] = _recall_evidence(earlier, kind)
    return found, errors


def _has_asked_speech(medium: Medium) -> bool:
    return medium.origin == SPEECH and bool(medium.speech_options)


def _require_evidence(
    source: Source, options: IndexOptions, found: Mapping[str, Evidence], errors: Mapping[str, SeehearError]
) -> None:
    """Raise where nothing was found because something failed, or because there was nothing to look at."""
    if any(evidence.lines or evidence.pictures for evidence in found.values()):
        return
    if errors:
        raise next(iter(errors.values()))
    if source.info.audio is None and not options.needs_picture:
        faults = _join_sentences(evidence.note for evidence in found.values())
        hint = (
            f" {faults}" if faults else advise("With visual, its pictures are indexed, and with ocr, the text in them.")
        )
        raise SeehearError(ErrorCode.NO_WORDS, f"It has neither sound nor subtitles.{hint}")


def _recall_evidence(contents: Contents, kind: str) -> Evidence:
    """Return the stored evidence of one kind, as its extractor gave it."""
    medium = contents.medium
    labels = {track.number: track.label for track in medium.tracks if track.kind == kind}
    return Evidence(
        [line for line in contents.lines if line.kind == kind],
        contents.pictures if kind == VISUAL else PackedPictures(),
        [labels.get(number, "") for number in range(max(labels, default=-1) + 1)],
        stands_for_speech=medium.origin == kind,
        note=medium.note if kind == SUBTITLES else "",
        revision=medium.revision,
        stand_in=medium.stand_in,
    )


def _assemble_subtitles(medium: Medium, evidence: Evidence) -> Contents:
    """Make the contents of a source that is known by its subtitles alone, so that no default kind is lacking."""
    versions = {extractor.kind: extractor.version for extractor in EXTRACTORS if extractor.is_default}
    return _assemble(replace(medium, covered=medium.duration, versions=versions), {SUBTITLES: evidence})


def _assemble(medium: Medium, found: Mapping[str, Evidence]) -> Contents:
    # Where speech was transcribed beside subtitles, it is the origin, so that the index follows its edits.
    origin = next((kind for kind in reversed([*found]) if found[kind].stands_for_speech), "")
    spoken = found.get(origin, Evidence())
    medium = replace(
        medium,
        origin=origin,
        tracks=tuple(track for kind, evidence in found.items() for track in _list_tracks(kind, evidence)),
        note=_join_sentences(evidence.note for evidence in found.values()),
        damage=_join_sentences([medium.damage, *(evidence.damage for evidence in found.values())]),
        revision=spoken.revision,
        stand_in=spoken.stand_in,
        edits="",
    )
    lines = [line for evidence in found.values() for line in evidence.lines]
    pictures = next((evidence.pictures for evidence in found.values() if evidence.pictures), PackedPictures())
    return Contents(medium, lines, pictures)


def _list_tracks(kind: str, evidence: Evidence) -> list[EvidenceTrack]:
    numbers = {0} if evidence.pictures else {line.track for line in evidence.lines}
    labels = dict(enumerate(evidence.labels))
    return [EvidenceTrack(kind, number, labels.get(number, "")) for number in sorted(numbers)]


def _join_sentences(sentences: Iterable[str]) -> str:
    """Join sentences, each of them once."""
    joined = ""
    for sentence in sentences:
        if sentence not in joined:
            joined = f"{joined} {sentence}".strip()
    return joined
