"""Listing cues a page at a time, and taking their translations."""

from collections.abc import Mapping
from functools import reduce

from seehear.export.translation import Progress, open_cues
from seehear.locations import Location
from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import PageItem, take_fitting
from seehear.result import Result
from seehear.search.library.transcripts import add_subtitled
from seehear.sources.resolution import open_source
from seehear.text.quoting import format_count, one_line, quoted, shorten, wrap_untrusted
from seehear.text.writing import join_text
from seehear.timecode import precise_clock
from seehear.tools.transcript_edit.data import CueData, CuesData, TranslationData

_MAX_CHARACTERS_SHOWN = 200


def list_cues(path: Location, words: str | None, language: str | None, offset: int) -> Result[CuesData]:
    """Give the cues that fit from the position `offset` on: all, or those that `language` still needs."""

    def point_to(position: int) -> str:
        return call_text("transcript_edit", action="cues", path=path, language=language, offset=position)

    with open_cues(open_source(path, audio_only=True, or_subtitles=True), words) as listed:
        progress = listed.check(language) if language else Progress(list(listed.cues), [], [])
        wanted = {*progress.missing, *progress.outdated}
        entries = [
            CueData(number=number, start=cue.start, end=cue.end, speaker=cue.speaker or None, text=cue.text)
            for number, cue in listed.cues.items()
        ]
        items = [
            PageItem(_describe_cue(entry), position)
            for position, entry in enumerate(entries, 1)
            if position > offset and entry["number"] in wanted
        ]
        heading = [f"{format_count(len(entries), 'cue')} from {listed.spoken.origin}."]
        heading += (progress.describe() or ["All are translated."]) if language else []
        heading += [f"Missing ({part.part}): {one_line(part.reason)}" for part in listed.spoken.missing]
        advice = "translate takes language and lines={number: text}, in any number of batches."
        budget = ResultBudget.for_call()
        budget.reserve("\n".join([*heading, advice, wrap_untrusted(""), point_to(len(entries)) * 2]))
        page = take_fitting(items, budget)
        shown = [entries[item.after - 1] for item in page]
        listed.mark_shown(entry["number"] for entry in shown)
    next_offset = page[-1].after if items[len(page) :] else None
    lines = [*heading, wrap_untrusted("\n".join(item.text for item in page)), advice] if page else heading
    lines += [f"{len(items) - len(page)} more: {point_to(next_offset)}"] if next_offset else []
    data = CuesData(
        status="partial" if listed.spoken.missing else "complete",
        cues=shown,
        total=len(entries),
        next_offset=next_offset,
        missing=[part.as_data() for part in listed.spoken.missing],
    )
    return Result(data, "\n".join(lines))


def store_translation(path: Location, language: str, texts: Mapping[int, str | None]) -> Result[TranslationData]:
    source = open_source(path, audio_only=True, or_subtitles=True)
    with open_cues(source) as listed:
        edit_id, displaced = listed.translate(language, texts)
        progress = listed.check(language)
    add_subtitled(source)
    lines = [f"Edit {edit_id}: stored {format_count(len(texts), 'cue')} in {language}."]
    if (last := max(texts)) in listed.cues:
        # A batch that slipped by a line shows at its end.
        pair = (shorten(text or "", _MAX_CHARACTERS_SHOWN) for text in (listed.cues[last].text, texts[last]))
        lines.append(wrap_untrusted(f"{last} {' -> '.join(map(quoted, pair))}"))
    if displaced:
        lines.append(f"It takes the place of {format_count(len(displaced), 'line')} whose original is gone.")
    lines += progress.describe()
    if progress.missing or progress.outdated:
        lines.append(f"To list them: {call_text('transcript_edit', action='cues', path=path, language=language)}")
    else:
        both = f"{language},{listed.spoken.language or listed.spoken.choice}"
        export = call_text("video_export", path=path, output="subtitles.srt", words=both)
        lines.append(f"All {len(listed.cues)} are translated. To save both languages: {export}")
    data = TranslationData(
        status="complete",
        id=edit_id,
        language=language,
        total=len(listed.cues),
        missing_numbers=progress.missing,
        outdated_numbers=progress.outdated,
        orphaned_numbers=progress.orphaned,
    )
    return Result(data, "\n".join(lines))


def _describe_cue(cue: CueData) -> str:
    speaker = f" {cue['speaker']}:" if cue["speaker"] else ""
    text = reduce(join_text, cue["text"].splitlines(), "")
    return f"{cue['number']} [{precise_clock(cue['start'], 1)}]{speaker} {one_line(text)}"
