"""`dsh-replay-pack` version 1, as the dsh-record-replay plugin reads and writes it.

The keys `images`, `error` and `source` are additions, which that plugin passes over. It would pass over `withdrawn`
too and rerun the item, so an export leaves such items out.
"""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from seehear.errors import ErrorCode, SeehearError
from seehear.replay.rows import MB, Row, parse_json
from seehear.replay.timeline import Image, Item, LogFindings, SessionMetadata
from seehear.replay.values import as_number, as_row, as_text, as_time, blocks_of, inline_image

FORMAT = "dsh-replay-pack"
VERSION = 1
MAX_PACK_BYTES = 256 * MB
PLUGIN_MAX_BYTES = 32 * MB

_KINDS = ("user", "assistant", "tool", "result")
# The plugin's markers hold no words.
_MARKERS = ("turn", "step")


@dataclass(frozen=True)
class Pack:
    findings: LogFindings
    items: list[Item]
    text: str
    """The file as it came, with whatever a later version has added."""

    @property
    def id(self) -> str:
        """The id that the plugin gives the same pack."""
        metadata = self.findings.metadata
        key = f"{metadata.id}|{metadata.exported_at}|{metadata.title}"
        return hashlib.sha1(key.encode(), usedforsecurity=False).hexdigest()[:12]


def read_pack(path: Path) -> Pack:
    """Read and check a whole pack, or raise `bad_pack` with its first fault."""

    def refuse(problem: str) -> NoReturn:
        raise SeehearError(ErrorCode.BAD_PACK, f"{path} is not a replay pack: {problem}.") from None

    if path.stat().st_size > MAX_PACK_BYTES:
        raise SeehearError(ErrorCode.TOO_LARGE, f"{path} is over {MAX_PACK_BYTES // MB} MB, the limit for a pack.")
    raw = path.read_bytes()
    try:
        text = raw.decode(json.detect_encoding(raw))
        document = as_row(parse_json(text))
    except UnicodeDecodeError:
        refuse("it is not UTF-8 text. Save it again as UTF-8")
    except ValueError as error:
        refuse(f"it is {error}")
    if problem := _find_problem(document):
        refuse(problem)
    findings = LogFindings(_read_metadata(document["meta"]))
    items = []
    for entry in document["items"]:
        if (kind := _kind_of(entry)) in _KINDS:
            items.append(_read_item(entry | {"kind": kind}))
        elif not kind.startswith(_MARKERS):
            findings.count_unknown(entry["kind"])
    return Pack(findings, items, text)


def render_pack(metadata: SessionMetadata, items: Iterable[Item]) -> Iterator[str]:
    """Yield the file's text: one key a line, in a fixed order, so that a longer conversation only adds lines."""
    meta = {
        "title": metadata.title,
        "cwd": metadata.cwd,
        "createdAt": metadata.created_at,
        "agentPreset": metadata.agent_preset,
        "sourceSessionId": metadata.id,
        "notes": metadata.notes,
    }
    meta = {key: value for key, value in meta.items() if value} | {"exportedAt": metadata.exported_at}
    yield _dump({"format": FORMAT, "version": VERSION, "meta": meta}).removesuffix("\n}") + ',\n  "items": ['
    for index, item in enumerate(items):
        yield ("," if index else "") + ("\n" + _dump(as_entry(item))).replace("\n", "\n    ")
    yield "\n  ]\n}\n"


def as_entry(item: Item) -> Row:
    """Return an item as a pack holds it."""
    entry: Row = {"kind": item.kind, "turn": item.turn, "step": item.step, "time": item.time}
    entry |= {"withdrawn": True} if item.withdrawn else {}
    if item.kind == "tool":
        return entry | {"name": item.name, "callId": item.call_id, "argsText": item.text}
    if item.kind == "result":
        entry |= {"callId": item.call_id} | ({} if item.ok is None else {"ok": item.ok})
    images = [_as_image_entry(image) for image in item.images]
    rest = {"reasoning": item.reasoning, "error": item.error, "id": item.id, "source": item.source, "images": images}
    return entry | {"text": item.text} | {key: value for key, value in rest.items() if value}


def _as_image_entry(image: Image) -> Row:
    data = image.encode()
    return {"mediaType": image.media_type} | ({"data": data} if data else {})


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _kind_of(entry: Any) -> str:
    return unicodedata.normalize("NFKC", as_text(as_row(entry).get("kind"))).strip().lower()


def _find_problem(document: Row) -> str | None:
    if document.get("format") != FORMAT:
        return f'its "format" is not "{FORMAT}"'
    if (version := document.get("version")) != VERSION or version is True:
        return f'its "version" is {version!r:.20}, and this seehear reads version {VERSION}, as a number'
    if not isinstance(document.get("meta"), dict):
        return 'its "meta" is not an object'
    if not isinstance(document.get("items"), list):
        return 'its "items" is not a list'
    for index, entry in enumerate(document["items"]):
        if not (kind := _kind_of(entry)):
            return f'items[{index}] is not an object with a "kind"'
        needed = "name" if kind == "tool" else "text"
        if kind in _KINDS and not isinstance(entry.get(needed), str):
            return f'items[{index}] has no string "{needed}"'
        for key in ("argsText", "reasoning", "callId"):
            if not isinstance(entry.get(key), str | None):
                return f'"{key}" of items[{index}] is not a string'
    return None


def _read_metadata(meta: Row) -> SessionMetadata:
    return SessionMetadata(
        id=as_text(meta.get("sourceSessionId")),
        title=as_text(meta.get("title")),
        cwd=as_text(meta.get("cwd")),
        created_at=as_time(meta.get("createdAt")),
        agent_preset=as_text(meta.get("agentPreset")),
        exported_at=as_time(meta.get("exportedAt")),
        notes=as_text(meta.get("notes")),
    )


def _read_item(entry: Row) -> Item:
    images = blocks_of(entry.get("images"))
    return Item(
        entry["kind"],
        as_text(entry.get("argsText" if entry["kind"] == "tool" else "text")),
        as_time(entry.get("time")),
        as_number(entry.get("turn")),
        as_number(entry.get("step")),
        reasoning=as_text(entry.get("reasoning")),
        error=as_text(entry.get("error")),
        name=as_text(entry.get("name")),
        call_id=as_text(entry.get("callId")),
        ok=entry["ok"] if isinstance(entry.get("ok"), bool) else None,
        id=as_text(entry.get("id")),
        source=as_text(entry.get("source")),
        images=tuple(inline_image(image.get("mediaType"), image.get("data")) for image in images),
        withdrawn=bool(entry.get("withdrawn")),
    )
