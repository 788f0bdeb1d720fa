"""Talks to search in, as cues and as subtitle files."""

import pysubs2

from seehear.store.database import connect

_SMALL_TALK = (
    "Thanks for coming along today.",
    "Let me just check the microphone.",
    "All right, let us carry on.",
    "I hope that everyone can hear me at the back.",
    "We will have a short break later.",
)


def talk(remarks, seconds=300):
    """A cue every five seconds: small talk, but for `remarks`, which maps times to what is said then."""
    return [
        (start, start + 4.5, remarks.get(start, _SMALL_TALK[start // 5 % len(_SMALL_TALK)]))
        for start in range(0, seconds, 5)
    ]


def write_subtitles(path, cues):
    subtitles = pysubs2.SSAFile()
    subtitles.events = [pysubs2.SSAEvent(round(start * 1000), round(end * 1000), text) for start, end, text in cues]
    path.parent.mkdir(parents=True, exist_ok=True)
    subtitles.save(str(path))
    return path


def first_clip(result):
    """Its title and start."""
    clip = result.data["clips"][0]
    return clip["title"], clip["start"]


def index_contents():
    """All that the library holds, apart from row ids and the order of storing."""
    queries = {
        "media": "SELECT location, key, source_title, duration, added_by, origin, covered, layout, embedder"
        " FROM library_media",
        "lines": 'SELECT location, start, "end", text, kind, speaker, terms, vector FROM library_lines'
        " JOIN library_media ON library_media.id = medium",
        "passages": "SELECT location, terms FROM library_terms"
        " LEFT JOIN library_passages ON library_passages.id = library_terms.rowid"
        " LEFT JOIN library_media ON library_media.id = medium",
        "vectors": "SELECT location, vectors FROM library_vectors JOIN library_media ON id = medium",
        "pictures": "SELECT location, times, embeddings FROM library_pictures JOIN library_media ON id = medium",
    }
    with connect() as database:
        return {name: sorted(map(tuple, database.execute(query))) for name, query in queries.items()}


def files_holding(home, *words):
    """The files in the home whose bytes or names hold any of the words."""
    files = [path for path in home.rglob("*") if path.is_file()]
    return [path for path in files if any(word.encode() in path.name.encode() + path.read_bytes() for word in words)]
