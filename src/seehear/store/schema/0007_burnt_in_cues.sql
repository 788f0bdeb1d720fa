-- The subtitles that were read from a content's picture. Its transcripts take their wording, so they are no cache.
CREATE TABLE burnt_in_cues (
    key TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (key, start)
) WITHOUT ROWID;
