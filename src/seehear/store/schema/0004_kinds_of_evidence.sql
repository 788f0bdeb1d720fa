-- `versions` is JSON: each kind of evidence that was looked for, with the version of its extractor.
-- `tracks` is JSON: [kind, number, label] for each track that was found. Tracks are numbered within their kind.
ALTER TABLE library_media ADD COLUMN versions TEXT NOT NULL DEFAULT '{}';
ALTER TABLE library_media ADD COLUMN tracks TEXT NOT NULL DEFAULT '[]';
ALTER TABLE library_media ADD COLUMN is_still INTEGER NOT NULL DEFAULT 0;
ALTER TABLE library_media ADD COLUMN damage TEXT NOT NULL DEFAULT '';
ALTER TABLE library_media ADD COLUMN edition TEXT NOT NULL DEFAULT '';
ALTER TABLE library_media ADD COLUMN speech_options TEXT NOT NULL DEFAULT '';
ALTER TABLE library_media ADD COLUMN edits TEXT NOT NULL DEFAULT '';

UPDATE library_lines SET track = 0 WHERE kind = 'screen';
UPDATE library_media SET
    versions = '{"speech": 1' || iif(shelf = 'read', '', ', "subtitles": 1') || iif(screen_read, ', "screen": 1', '') || '}',
    tracks = (
        SELECT json_group_array(json_array(kind, track, ''))
        FROM (SELECT DISTINCT kind, track FROM library_lines WHERE medium = library_media.id ORDER BY track)
    );
-- Of several transcripts the newest was taken in, even one in the wrong language. This has the best taken in again.
UPDATE library_media SET revision = ''
WHERE (SELECT count(DISTINCT model || ' ' || language) FROM speech_passages WHERE key = library_media.key) > 1;
UPDATE library_media SET damage = note, note = '' WHERE note LIKE 'The sound is damaged%';
ALTER TABLE library_media DROP COLUMN screen_read;

ALTER TABLE library_passages ADD COLUMN kind TEXT NOT NULL DEFAULT '';
UPDATE library_passages SET kind = coalesce((SELECT kind FROM library_lines WHERE id = first_line), '');

-- A medium's lines as they were extracted, in JSON, where the user's corrections have changed them. An undo needs them.
CREATE TABLE library_originals (
    medium INTEGER PRIMARY KEY REFERENCES library_media ON DELETE CASCADE,
    lines TEXT NOT NULL
);

-- For each frame, `times` holds three little-endian doubles: its own time, and the start and end of what it stands
-- for. `embeddings` holds one signed byte a number.
CREATE TABLE library_pictures (
    medium INTEGER PRIMARY KEY REFERENCES library_media ON DELETE CASCADE,
    times BLOB NOT NULL,
    embeddings BLOB NOT NULL
);
