-- `speakers` is JSON: who speaks, the one who says most first. It is null until the medium has been catalogued.
ALTER TABLE library_media ADD COLUMN speakers TEXT;
ALTER TABLE library_media RENAME COLUMN title TO source_title;

-- What stays with a medium, by its lasting id. `recorded` is a local time in ISO form, and `own_title` is the user's.
CREATE TABLE library_labels (
    medium TEXT PRIMARY KEY,
    recorded TEXT NOT NULL DEFAULT '',
    own_title TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

-- All that one speaker says in one track, spelt for exact search. `lines` holds two little-endian 64-bit integers for
-- each line: the byte of `spelling` at which it starts, and its id.
CREATE TABLE library_wordings (
    medium INTEGER NOT NULL REFERENCES library_media ON DELETE CASCADE,
    kind TEXT NOT NULL,
    track INTEGER NOT NULL,
    speaker TEXT NOT NULL,
    spelling BLOB NOT NULL,
    lines BLOB NOT NULL
);
CREATE INDEX library_wordings_medium ON library_wordings (medium);
