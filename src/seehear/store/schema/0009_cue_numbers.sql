-- The numbers that a medium's cues were given for translating, by its lasting id. They hold the times of its
-- translations, which are edits. `numbers` is a speech.edits.records.CueNumbers as JSON, and holds no words.
CREATE TABLE cue_numbers (
    medium TEXT PRIMARY KEY,
    numbers TEXT NOT NULL
);
