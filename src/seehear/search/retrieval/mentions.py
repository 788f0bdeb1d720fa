"""Finding every mention of a phrase, in order. No model is loaded."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from seehear.search.db import library as store
from seehear.search.db.index import Index, open_index
from seehear.search.db.rows import SCREEN, SPEECH, Medium, Wording
from seehear.search.library.places import has_changed
from seehear.search.ranking.wording import locate, spell
from seehear.search.retrieval.clips import Clip, Findings, SearchRequest
from seehear.search.retrieval.table_cache import TableCache
from seehear.store.database import sharing_connection

_tables = TableCache[dict[int, list[Wording]]]()


@sharing_connection()
def find_mentions(request: SearchRequest, media: Sequence[Medium]) -> Findings:
    """Return a page of the mentions in `media`, by date and then by time. Copies of a file count once."""
    phrase = spell(request.query)
    wordings = _tables.get(media, lambda: store.load_wordings(media))
    searched = request.selection.apply(media)
    distinct = {medium.key: medium for medium in reversed(searched)}.values()
    page = []
    changed = []
    total = 0
    for medium in sorted(distinct, key=lambda medium: (medium.recorded, medium.location)):
        count, holders = _count(phrase, wordings[medium.id], request)
        wanted = slice(max(request.skipped - total, 0), max(request.skipped + request.count - total, 0))
        # Looking at files is slow, so one that has changed leaves the total only once a page has reached it.
        if count and wanted.stop and has_changed(medium):
            changed.append(medium)
            continue
        if range(count)[wanted]:
            page.append((medium, holders, wanted))
        total += count
    with open_index() as index:
        clips = [clip for part in page for clip in _make_clips(index, phrase, *part)]
    return Findings(clips, searched, changed=changed, total=total)


def _count(phrase: bytes, wordings: Sequence[Wording], request: SearchRequest) -> tuple[int, list[Wording]]:
    """Count a medium's mentions, and return what holds them.

    Speech and subtitles tell of the same words, so only the track that has most of them counts.
    """
    counts: Counter[tuple[str, int]] = Counter()
    holders = defaultdict(list)
    for wording in wordings:
        is_wanted = request.covers(wording.kind) and request.selection.is_speaker(wording.speaker)
        if is_wanted and (count := wording.spelling.count(phrase)):
            counts[wording.kind, wording.track] += count
            holders[wording.kind, wording.track].append(wording)
    spoken = sorted((track for track in counts if track[0] != SCREEN), key=lambda one: (-counts[one], one[0] != SPEECH))
    tracks = [*spoken[:1], *(track for track in counts if track[0] == SCREEN)]
    return sum(counts[track] for track in tracks), [wording for track in tracks for wording in holders[track]]


def _make_clips(index: Index, phrase: bytes, medium: Medium, holders: Sequence[Wording], wanted: slice) -> list[Clip]:
    spans = [span for wording in holders for span in locate(phrase, wording)]
    lines = index.read_lines(medium.id, {number for span in spans for number in range(span[0], span[1] + 1)})
    # Another process may have stored the medium anew.
    spans = sorted((span for span in spans if span[0] in lines), key=lambda span: (lines[span[0]].start, span))
    clips = []
    for first, last in spans[wanted]:
        text = " ".join(lines[number].words for number in range(first, last + 1))
        match = replace(lines[first], end=lines[last].end, text=text)
        clips.append(Clip(medium, match.start, match.end, (match,), match, 1.0, is_good=True))
    return clips
