-- Transcripts get timed words, and speakers by word. What is stored moves into the new form and keeps its labels.

ALTER TABLE speech_borders RENAME COLUMN piece TO chunk;
-- Another number of speakers that fits almost as well. `labels` is {chunk: [a label or null for each segment]}.
ALTER TABLE speech_labels ADD COLUMN other_count INTEGER;

-- Who speaks when in a chunk of the time grid. `pipeline` is the version of the method, with the chosen audio track.
-- Times in JSON count from `start`. `embeddings` holds a row of little-endian float32 for each segment.
CREATE TABLE speech_chunks (
    key TEXT NOT NULL REFERENCES media ON DELETE CASCADE,
    pipeline TEXT NOT NULL,
    chunk INTEGER NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    analysis TEXT NOT NULL,
    embedding_model TEXT,
    embeddings BLOB,
    PRIMARY KEY (key, pipeline, chunk)
);

-- The words of a chunk from `start` to `end`, which count from the medium's start. Only an endpoint leaves part of a
-- chunk out. `language` is the one asked for, and `vocabulary` a hash of the terms.
CREATE TABLE speech_passages (
    key TEXT NOT NULL,
    pipeline TEXT NOT NULL,
    chunk INTEGER NOT NULL,
    model TEXT NOT NULL,
    language TEXT NOT NULL,
    vocabulary TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    passages TEXT NOT NULL,
    PRIMARY KEY (key, pipeline, model, language, vocabulary, chunk, start),
    FOREIGN KEY (key, pipeline, chunk) REFERENCES speech_chunks ON DELETE CASCADE
);

-- The transcript of a medium that was last asked for.
CREATE TABLE speech_latest (
    key TEXT PRIMARY KEY REFERENCES media ON DELETE CASCADE,
    edition TEXT NOT NULL
) WITHOUT ROWID;

-- A phrase becomes a segment. A row that is damaged is left behind, and transcribed again when it is asked for.
INSERT INTO speech_chunks
SELECT key, pipeline, piece, start, end,
    json_object(
        'segments', json((
            SELECT json_group_array(json_object('spans', json(spans), 'alone', json(spans))) FROM (
                SELECT (
                    SELECT json_group_array(json_object(
                        'start', json_extract(span.value, '$[0]'), 'end', json_extract(span.value, '$[1]')
                    )) FROM json_each(phrase.value) AS span
                ) AS spans
                FROM json_each(utterances) AS utterance, json_each(utterance.value, '$[3]') AS phrase
                ORDER BY utterance.key, phrase.key
            )
        )),
        'gaps', json((
            SELECT json_group_array(json_object(
                'start', json_extract(gap.value, '$[0]'), 'end', json_extract(gap.value, '$[1]')
            )) FROM json_each(gaps) AS gap
        ))
    ),
    voice_model, voices
FROM speech_pieces WHERE json_valid(utterances) AND json_valid(gaps);

-- A line becomes a passage of one long word, which is split when it is read.
INSERT INTO speech_passages
SELECT words.key, words.pipeline, piece, model, language, '', start, end, (
    SELECT json_group_array(json_object(
        'words', json_array(json_object(
            'start', json_extract(line.value, '$[0]'),
            'end', json_extract(line.value, '$[1]'),
            'text', json_extract(line.value, '$[2]')
        )),
        'language', json_extract(line.value, '$[3]'), 'model', model, 'estimated_times', json('true')
    )) FROM json_each(lines) AS utterance, json_each(utterance.value) AS line
)
FROM speech_words AS words
JOIN speech_chunks AS chunks ON (chunks.key, chunks.pipeline, chunk) = (words.key, words.pipeline, piece)
WHERE json_valid(lines) ORDER BY words.rowid;

-- An endpoint's transcript was one stretch on the medium's timeline.
INSERT INTO speech_chunks SELECT key, '1-endpoint', 0, 0, end, '{}', NULL, NULL FROM speech_endpoint_words;

INSERT INTO speech_passages
SELECT key, '1-endpoint', 0, model, 'auto', '', start, end, (
    SELECT json_group_array(json_object(
        'words', json_array(json_object(
            'start', json_extract(line.value, '$[0]'),
            'end', json_extract(line.value, '$[1]'),
            'text', json_extract(line.value, '$[2]')
        )),
        'language', json_extract(line.value, '$[4]'), 'model', model, 'estimated_times', json('true')
    )) FROM json_each(lines) AS line
)
FROM speech_endpoint_words WHERE json_valid(lines);

DROP TABLE speech_words;
DROP TABLE speech_pieces;
DROP TABLE speech_endpoint_words;
