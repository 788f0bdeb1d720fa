"""A search's clips as text and data, the same for a site and for the library."""

from typing import TYPE_CHECKING, Any

from seehear.errors import UsageError
from seehear.operations import ResultBudget, call_text
from seehear.text.quoting import CLOSE, OPEN, one_line
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.search.library.retrieval import Clip, Findings

MAX_QUERY_CHARACTERS = 1000
_MAX_TITLE_CHARACTERS = 120
_LEAST_WORDS_CHARACTERS = 80
# The server puts a line of its own before a result that is not finished.
_SERVER_NOTE = " " * 200
_TALLY = "10 more clips did not fit. Raise the settings max_result_tokens and max_text_chars to see them."


def checked_query(query: str) -> str:
    query = one_line(query).strip()
    if not query:
        raise UsageError("bad_argument", "query is empty. Give a question or some words to look for.")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise UsageError("bad_argument", f"query is over {MAX_QUERY_CHARACTERS} characters. Ask one thing at a time.")
    return query


def clips_data(findings: "Findings") -> dict[str, Any]:
    return {
        "clips": [_clip_data(clip) for clip in findings.clips],
        "good_match": findings.has_good_match,
        "ranking": "words" if findings.words_only else "words and meaning",
    }


def clips_text(findings: "Findings", scope: str, notes: list[str]) -> str:
    """The verdict, the clips and then the `notes`, within the call's room. `scope` says what was searched."""
    clips, budget = findings.clips, ResultBudget.for_call()
    if findings.has_good_match:
        verdict = f"{counted(len(clips), 'clip')} from {scope}, best first."
    else:
        verdict = f"No good match in {scope}." + (" These come closest, and may not answer it." if clips else "")
    if findings.words_only:
        notes = [f"Ranked by words alone, so paraphrases and other languages are missed. {findings.words_only}", *notes]
    if findings.has_good_match:
        best = clips[0]
        if not best.medium.location.lower().endswith((".srt", ".vtt", ".ass", ".ssa", ".bcc", ".json")):
            around = {"path": best.medium.location, "start": int(best.start), "end": int(best.end) + 1}
            notes = [*notes, f"To see the first: {call_text('video_read', **around)}"]
    budget.reserve(f"{_SERVER_NOTE}{verdict}\n{OPEN}\n{CLOSE}\n{_TALLY}")
    # The notes may take half, so that there is always room for clips.
    notes_budget = (
        ResultBudget(budget.tokens / 2, budget.chars / 2) if clips else ResultBudget(budget.tokens, budget.chars)
    )
    notes = [budget.reserve(note) for note in notes if notes_budget.try_add(note)]
    shown = _fitted(clips, budget)
    tally = [_TALLY.replace("10", str(len(clips) - len(shown)), 1)] if len(shown) < len(clips) else []
    return "\n".join([verdict, *([OPEN, *shown, CLOSE] if shown else []), *tally, *notes])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def _clip_data(clip: "Clip") -> dict[str, Any]:
    return {
        "source": clip.medium.location,
        "title": clip.medium.title,
        "start": round(clip.start, 3),
        "end": round(clip.end, 3),
        "text": clip.text,
        "url": clip.url,
        "score": round(clip.score, 3),
        "good": clip.is_good,
        "kind": clip.kind,
        "key": clip.medium.key,
        "gone": clip.medium.gone,
    }


def _fitted(clips: list["Clip"], budget: ResultBudget) -> list[str]:
    """Each clip's words get an equal share of what is left, but never too little to read."""
    entries = []
    for index, clip in enumerate(clips):
        heading, words = _heading(index + 1, clip), one_line(clip.text)
        share = ResultBudget(budget.tokens / (len(clips) - index), budget.chars / (len(clips) - index))
        share.reserve(f"{heading}\n…")
        kept = max(share.prefix(words), words[:_LEAST_WORDS_CHARACTERS], key=len)
        if not budget.try_add(entry := f"{heading}\n{kept}{'' if kept == words else '…'}"):
            break
        entries.append(entry)
    return entries


def _heading(number: int, clip: "Clip") -> str:
    marks = {"on screen": clip.kind == "screen", "weak match": not clip.is_good, "file is gone": clip.medium.gone}
    marked = "".join(f" ({mark})" for mark, applies in marks.items() if applies)
    title = one_line(clip.medium.title)[:_MAX_TITLE_CHARACTERS]
    return f"{number}. {title}, {Span(clip.start, clip.end)}{marked}\n{one_line(clip.url)}"
