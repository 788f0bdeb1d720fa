"""Where packs are stored, and which projects have imported each."""

from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.hosts.folders import dsh_home
from seehear.settings import data_dir


def packs_dir() -> Path:
    return data_dir() / "packs"


def pack_folders() -> tuple[Path, Path]:
    """Return seehear's own folder of packs, and that of the dsh-record-replay plugin."""
    return packs_dir(), dsh_home() / "replay-packs"


def list_pack_files() -> list[tuple[str, Path]]:
    """Return each stored pack's id and file. Several files may hold the same pack."""
    return [(path.stem.removesuffix(".replay"), path) for folder in pack_folders() for path in folder.glob("*.json")]


def importers_file(pack: Path) -> Path:
    return pack.with_suffix(".projects")


def list_importers(pack: Path) -> list[str]:
    """Return the projects from which a stored pack was imported. Their agents may read it."""
    with tolerate(OSError, ValueError):
        return importers_file(pack).read_text(encoding="utf-8").splitlines()
    return []


def add_importer(pack: Path, project: Path) -> None:
    write_atomically(importers_file(pack), "\n".join(sorted({*list_importers(pack), str(project)})), private=True)
