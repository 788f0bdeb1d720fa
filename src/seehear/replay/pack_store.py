"""The packs that the user keeps."""

import hashlib

from seehear.errors import SeehearError
from seehear.files import write_atomically
from seehear.locations import Location, existing_file
from seehear.replay.catalogue import ConversationInfo, find_session, packs_dir, stored_packs
from seehear.replay.conversation import is_pack
from seehear.replay.discovery import LogFile
from seehear.replay.packs import read_pack


def import_pack(location: Location) -> tuple[ConversationInfo, bool]:
    """The stored pack, and whether it was there already. Another pack with the same id is never replaced."""
    path = existing_file(location)
    if not is_pack(path) and ".jsonl" in path.suffixes:
        raise SeehearError("bad_pack", f"{path} is a log, not a pack. `show` and `export` take its path as it is.")
    pack = read_pack(path)
    content = pack.text.encode()
    taken = {found.name: found.path for found in stored_packs()}
    is_taken_by_another = pack.id in taken and taken[pack.id].read_bytes() != content
    id_ = f"{pack.id}-{hashlib.sha256(content).hexdigest()[:6]}" if is_taken_by_another else pack.id
    target = packs_dir() / f"{id_}.json"
    already = target.exists()
    write_atomically(target, content, private=True)
    return find_session(id_), already


def delete_pack(id_: str) -> LogFile:
    """Only by its whole id, and even if it is damaged."""
    for pack in stored_packs():
        if id_ in (pack.name, str(pack.path)):
            pack.path.unlink()
            return pack
    raise SeehearError(
        "unknown_pack",
        f"No stored pack has the id {id_!r}. `seehear replay list --host pack` shows them. Logs are never deleted.",
    )
