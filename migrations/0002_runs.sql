-- A run is one program with many jobs.
CREATE TABLE runs (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL,
    request_id TEXT,
    program    INTEGER NOT NULL REFERENCES programs,
    created    INTEGER NOT NULL,
    finished   INTEGER,
    cancelled  INTEGER NOT NULL DEFAULT 0,
    size       INTEGER NOT NULL,
    -- The Run as lists show it.
    summary    BLOB NOT NULL,
    -- A Run with nothing but its code.
    code       BLOB NOT NULL DEFAULT x'',
    -- The RunSpec, with only the first file of its program.
    spec       BLOB NOT NULL,
    UNIQUE (owner, request_id)
) STRICT;
CREATE INDEX runs_by_owner ON runs (owner, number);
CREATE INDEX runs_by_program ON runs (program);

ALTER TABLE jobs ADD COLUMN run INTEGER REFERENCES runs ON DELETE CASCADE;
CREATE INDEX jobs_by_run ON jobs (run);

-- The job that has the latest answer for one entry and property of a run.
CREATE TABLE answers (
    run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    place INTEGER NOT NULL,
    job   INTEGER NOT NULL UNIQUE REFERENCES jobs ON DELETE CASCADE,
    -- In lower case.
    entry TEXT NOT NULL,
    PRIMARY KEY (run, place)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
    UPDATE owners SET size = size + new.size WHERE name = new.owner;
END;
CREATE TRIGGER run_grew AFTER UPDATE OF size ON runs BEGIN
    UPDATE owners SET size = size + new.size - old.size WHERE name = new.owner;
END;
CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN
    UPDATE owners SET size = size - old.size WHERE name = old.owner;
END;
