-- Each state in which a file was seen. `key` names its content, and starts with the medium's lasting id. `signature`
-- changes whenever the file may have. `sample` hashes its size and a few blocks, `head` one early block, and `marks`
-- blocks at places that follow from `size`. `checksum` covers all but its header, once it has been read whole.
-- `sound` stands for its encoded audio, once it has been edited.
CREATE TABLE files (
    location BLOB NOT NULL,
    signature TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    sample TEXT NOT NULL,
    head INTEGER NOT NULL,
    marks TEXT NOT NULL,
    checksum INTEGER,
    key TEXT NOT NULL,
    sound TEXT NOT NULL,
    PRIMARY KEY (location, signature)
);
CREATE INDEX files_by_sample ON files (sample);
CREATE INDEX files_by_head ON files (head);
CREATE INDEX files_by_key ON files (key);

-- A row of `media` is one content of the medium `id`. `borders` is JSON: where each chunk may start, and then the end.
-- `latest` is the variant of its transcript that was read last, and `indexed` the one that it was indexed with on
-- purpose. A content that no file holds any more `is_superseded`, and stays only for calls that still work on it.
ALTER TABLE media ADD COLUMN id TEXT NOT NULL DEFAULT '';
ALTER TABLE media ADD COLUMN borders TEXT NOT NULL DEFAULT '[]';
ALTER TABLE media ADD COLUMN latest TEXT NOT NULL DEFAULT '';
ALTER TABLE media ADD COLUMN indexed TEXT NOT NULL DEFAULT '';
ALTER TABLE media ADD COLUMN is_superseded INTEGER NOT NULL DEFAULT 0;
UPDATE media SET
    id = key,
    latest = coalesce((SELECT edition FROM speech_latest WHERE key = media.key), ''),
    indexed = coalesce((SELECT max(edition) FROM library_media WHERE key = media.key), '');
CREATE INDEX media_by_id ON media (id);
DROP TABLE speech_latest;
ALTER TABLE library_media DROP COLUMN edition;
ALTER TABLE library_media RENAME COLUMN shelf TO added_by;
ALTER TABLE library_media ADD COLUMN stand_in TEXT NOT NULL DEFAULT '';

ALTER TABLE speech_chunks RENAME TO former_chunks;
ALTER TABLE speech_passages RENAME TO former_passages;

-- Which audio lies where in one content. A chunk `is_final` if sound follows it, so that growth cannot change it.
CREATE TABLE speech_layout (
    key TEXT NOT NULL REFERENCES media ON DELETE CASCADE,
    pipeline TEXT NOT NULL,
    chunk INTEGER NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    audio TEXT NOT NULL,
    is_final INTEGER NOT NULL,
    PRIMARY KEY (key, pipeline, chunk)
) WITHOUT ROWID;

-- Who speaks when in a chunk, by a hash of its `audio`. `pipeline` is the version of the method, with the chosen audio
-- track. Times count from the chunk's start. `embeddings` holds a row of little-endian float32 for each segment.
CREATE TABLE speech_chunks (
    id TEXT NOT NULL,
    pipeline TEXT NOT NULL,
    audio TEXT NOT NULL,
    analysis TEXT NOT NULL,
    embedding_model TEXT,
    embeddings BLOB,
    PRIMARY KEY (id, pipeline, audio)
);

-- The words of a chunk from `start` to `end`, as the engine gave them. Only an endpoint leaves part of a chunk out.
-- `model`, `language` and `vocabulary` are what was asked for, and each passage names the model that really heard it.
CREATE TABLE speech_words (
    id TEXT NOT NULL,
    pipeline TEXT NOT NULL,
    audio TEXT NOT NULL,
    model TEXT NOT NULL,
    language TEXT NOT NULL,
    vocabulary TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    recognition TEXT NOT NULL,
    PRIMARY KEY (id, pipeline, audio, model, language, vocabulary, start),
    FOREIGN KEY (id, pipeline, audio) REFERENCES speech_chunks ON DELETE CASCADE
);

-- `labels` is now {audio: [a label or null for each segment]}. `voices` holds each speaker's mean embedding.
ALTER TABLE speech_labels ADD COLUMN voices BLOB;

-- An edit belongs to the lasting id. `undone` orders those that were taken back, and is 0 for those in effect.
-- `had_voice` says that undoing it erased a remembered voice.
ALTER TABLE edits RENAME COLUMN key TO medium;
ALTER TABLE edits ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
ALTER TABLE edits ADD COLUMN had_voice INTEGER NOT NULL DEFAULT 0;
