-- The user's names and corrections, which lie over a medium's transcripts and subtitles. They outlive both, so `key`
-- refers to no other table. `edit` is a speech.edits.records.Naming or Correction as JSON. No id is used twice.
CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    edit TEXT NOT NULL
);
CREATE INDEX edits_by_medium ON edits (key);

-- A speaker embedding that the user asked to remember, as little-endian float32. A name may have several.
CREATE TABLE remembered_voices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edit INTEGER REFERENCES edits ON DELETE SET NULL,
    name TEXT NOT NULL,
    model TEXT NOT NULL,
    seconds REAL NOT NULL,
    embedding BLOB NOT NULL
);
