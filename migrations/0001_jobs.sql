-- Times are microseconds since 1970. Specs, programs, outcomes and events are cupper.v1 messages.

-- The name behind a token, or '' on a server without tokens. Triggers keep the totals.
CREATE TABLE owners (
    name       TEXT PRIMARY KEY,
    unfinished INTEGER NOT NULL DEFAULT 0,
    size       INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE blobs (
    number   INTEGER PRIMARY KEY,
    owner    TEXT NOT NULL,
    digest   TEXT NOT NULL,
    -- The bytes received so far.
    size     INTEGER NOT NULL,
    -- The bytes once unpacked; NULL until the upload is complete.
    inflated INTEGER,
    used     INTEGER NOT NULL,
    UNIQUE (owner, digest)
) STRICT;

CREATE TABLE chunks (
    blob  INTEGER NOT NULL REFERENCES blobs ON DELETE CASCADE,
    start INTEGER NOT NULL,
    data  BLOB NOT NULL,
    PRIMARY KEY (blob, start)
) STRICT;

-- Thousands of jobs may share one program of thousands of files.
CREATE TABLE programs (
    number INTEGER PRIMARY KEY,
    owner  TEXT NOT NULL,
    digest TEXT NOT NULL,
    used   INTEGER NOT NULL,
    search TEXT NOT NULL,
    data   BLOB NOT NULL,
    UNIQUE (owner, digest)
) STRICT;

CREATE TABLE program_blobs (
    program INTEGER NOT NULL REFERENCES programs ON DELETE CASCADE,
    blob    INTEGER NOT NULL REFERENCES blobs,
    PRIMARY KEY (program, blob)
) STRICT, WITHOUT ROWID;
CREATE INDEX programs_by_blob ON program_blobs (blob);

CREATE TABLE jobs (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL,
    request_id TEXT,
    program    INTEGER NOT NULL REFERENCES programs,
    priority   INTEGER NOT NULL,
    created    INTEGER NOT NULL,
    started    INTEGER,
    finished   INTEGER,
    verdict    INTEGER,
    restarts   INTEGER NOT NULL DEFAULT 0,
    -- Starts that no orderly stop of the server has excused.
    strikes    INTEGER NOT NULL DEFAULT 0,
    events     INTEGER NOT NULL DEFAULT 0,
    size       INTEGER NOT NULL,
    -- A JSON object.
    labels     TEXT NOT NULL,
    search     TEXT NOT NULL,
    -- With only the first file of its program.
    spec       BLOB NOT NULL,
    -- The outcome, abridged.
    summary    BLOB,
    UNIQUE (owner, request_id)
) STRICT;
CREATE INDEX jobs_by_owner ON jobs (owner, number);
CREATE INDEX jobs_by_program ON jobs (program);
CREATE INDEX jobs_by_finish ON jobs (finished);

CREATE TABLE outcomes (
    job  INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    data BLOB NOT NULL
) STRICT;

-- A row is a batch of events. The verdict event is made from the job's outcome, so there cannot be two.
CREATE TABLE events (
    job  INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    last INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (job, last)
) STRICT;

CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
    UPDATE owners SET unfinished = unfinished + 1, size = size + new.size WHERE name = new.owner;
END;
CREATE TRIGGER job_changed AFTER UPDATE OF size, finished ON jobs BEGIN
    UPDATE owners
    SET unfinished = unfinished + (new.finished IS NULL) - (old.finished IS NULL), size = size + new.size - old.size
    WHERE name = new.owner;
END;
CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
    UPDATE owners SET unfinished = unfinished - (old.finished IS NULL), size = size - old.size WHERE name = old.owner;
END;
CREATE TRIGGER program_added AFTER INSERT ON programs BEGIN
    UPDATE owners SET size = size + length(new.data) WHERE name = new.owner;
END;
CREATE TRIGGER program_removed AFTER DELETE ON programs BEGIN
    UPDATE owners SET size = size - length(old.data) WHERE name = old.owner;
END;
CREATE TRIGGER blob_grew AFTER UPDATE OF size ON blobs BEGIN
    UPDATE owners SET size = size + new.size - old.size WHERE name = new.owner;
END;
CREATE TRIGGER blob_removed AFTER DELETE ON blobs BEGIN
    UPDATE owners SET size = size - old.size WHERE name = old.owner;
END;
