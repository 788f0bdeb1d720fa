-- The projects from which a medium, by its lasting id, has been read. `project` is a hash of the project's path.
CREATE TABLE readers (
    project TEXT NOT NULL,
    medium TEXT NOT NULL,
    PRIMARY KEY (project, medium)
) WITHOUT ROWID;
