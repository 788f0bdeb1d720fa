"""The packs that the user keeps."""

import hashlib

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.files import write_atomically
from seehear.locations import Location, current_project, existing_file
from seehear.replay import stored_comparisons
from seehear.replay.catalogue import (
    ConversationInfo,
    LogFile,
    add_importer,
    find_logs,
    find_session,
    importers_file,
    list_pack_files,
    pack_folders,
    packs_dir,
)
from seehear.replay.packs import read_pack
from seehear.replay.summaries import SummaryCache


def import_pack(location: Location) -> tuple[ConversationInfo, bool]:
    """Store a pack, and return it and whether it was there already. Another with the same id is never replaced."""
    path = existing_file(location)
    # Finding a stored pack refuses an agent that would get at another project's by importing it.
    is_stored = any(path.resolve().parent == folder.resolve() for folder in pack_folders())
    if (is_stored or ".jsonl" in path.suffixes) and find_session(path).summary.host != "pack":
        raise SeehearError(
            ErrorCode.BAD_PACK,
            f"{path} is a log, not a pack." + advise("`show` and `export` take its path as it is."),
            cause="log",
        )
    pack = read_pack(path)
    content = pack.text.encode()
    taken = {found.name: found.path for found in find_logs("pack")}
    is_taken_by_another = pack.id in taken and taken[pack.id].read_bytes() != content
    id_ = f"{pack.id}-{hashlib.sha256(content).hexdigest()[:6]}" if is_taken_by_another else pack.id
    target = packs_dir() / f"{id_}.json"
    already = target.exists()
    write_atomically(target, content, private=True)
    if current_call().caller.interface != "web":
        add_importer(target, current_project())
    return find_session(id_), already


def delete_pack(id_: str) -> list[LogFile]:
    """Delete every stored copy of a pack, even a damaged one, and return them. Only its whole id or path names it."""
    stored = [LogFile(name, "pack", path) for name, path in list_pack_files()]
    names = {pack.name for pack in stored if id_ in (pack.name, str(pack.path))}
    if not names:
        raise SeehearError(
            ErrorCode.UNKNOWN_PACK,
            f"No stored pack has the id {id_!r}."
            + advise("`seehear replay list --host pack` shows them. Logs are never deleted."),
        )
    copies = [pack for pack in stored if pack.name in names]
    for pack in copies:
        pack.path.unlink()
        importers_file(pack.path).unlink(missing_ok=True)
        stored_comparisons.delete(pack.name)
    SummaryCache().save()
    return copies
