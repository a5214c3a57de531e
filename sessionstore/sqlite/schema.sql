-- Times are microseconds since 1970. JSON values are BLOBs, kept byte for byte.

-- Sessions.

CREATE TABLE sessions (
    id      TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    head    BLOB NOT NULL
) STRICT;

CREATE TABLE threads (
    id      INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    name    TEXT NOT NULL,
    length  INTEGER NOT NULL DEFAULT 0,
    head    BLOB NOT NULL,
    UNIQUE (session, name)
) STRICT;

CREATE TABLE turns (
    thread   INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    position INTEGER NOT NULL,
    value    BLOB NOT NULL,
    PRIMARY KEY (thread, position)
) STRICT;

CREATE TABLE blobs (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    name    TEXT NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (session, name)
) STRICT;

-- Records.

CREATE TABLE records (
    table_name TEXT NOT NULL,
    name       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    value      BLOB NOT NULL,
    PRIMARY KEY (table_name, name)
) STRICT;

-- The queue.

-- A session that has entries, a lease, a delay or a checkpoint.
CREATE TABLE backlogs (
    session    TEXT PRIMARY KEY,
    lane       TEXT NOT NULL DEFAULT '',
    depth      INTEGER NOT NULL DEFAULT 0, -- its entries, counted by triggers
    token      TEXT,                       -- NULL unless leased
    due        INTEGER NOT NULL,           -- when the lease ends, or else when it may be claimed
    not_before INTEGER NOT NULL DEFAULT 0, -- the end of a delay, which outlasts an acquired lease
    attempts   INTEGER NOT NULL DEFAULT 0,
    claimed_by TEXT,                       -- the token of the last attempt, which alone may refund it
    signal     TEXT NOT NULL DEFAULT '',
    checkpoint BLOB
) STRICT;
CREATE INDEX backlogs_waiting ON backlogs (lane, due) WHERE depth > 0;
CREATE INDEX backlogs_empty ON backlogs (due) WHERE depth = 0;

CREATE TABLE entries (
    sequence INTEGER PRIMARY KEY,
    session  TEXT NOT NULL,
    id       TEXT NOT NULL,
    enqueued INTEGER NOT NULL,
    payload  BLOB
) STRICT;
CREATE INDEX entries_by_session ON entries (session);

-- One row, so that reading the depth costs the same at any depth.
CREATE TABLE totals (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    entries  INTEGER NOT NULL,
    sessions INTEGER NOT NULL
) STRICT;
INSERT INTO totals VALUES (1, 0, 0);

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    UPDATE backlogs SET depth = depth + 1 WHERE session = NEW.session;
    UPDATE totals SET entries = entries + 1,
        sessions = sessions + (SELECT depth = 1 FROM backlogs WHERE session = NEW.session);
END;

CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    UPDATE backlogs SET depth = depth - 1 WHERE session = OLD.session;
    UPDATE totals SET entries = entries - 1,
        sessions = sessions - (SELECT depth = 0 FROM backlogs WHERE session = OLD.session);
END;

CREATE TABLE outcomes (
    id      TEXT PRIMARY KEY,
    outcome TEXT NOT NULL,
    is_note INTEGER NOT NULL, -- a later note replaces it
    expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX outcomes_by_expiry ON outcomes (expires);

CREATE TABLE follows (
    sequence INTEGER PRIMARY KEY, -- new each time the follow is stored
    key      TEXT NOT NULL UNIQUE,
    lane     TEXT NOT NULL,
    expires  INTEGER NOT NULL,
    value    BLOB NOT NULL
) STRICT;
CREATE INDEX follows_by_lane ON follows (lane);
CREATE INDEX follows_by_expiry ON follows (expires);

-- Meters.

CREATE TABLE slots (
    pool    TEXT NOT NULL,
    holder  TEXT NOT NULL,
    expires INTEGER NOT NULL,
    PRIMARY KEY (pool, holder)
) STRICT, WITHOUT ROWID;
CREATE INDEX slots_by_pool ON slots (pool, expires);
CREATE INDEX slots_by_expiry ON slots (expires);

CREATE TABLE sheets (
    name    TEXT PRIMARY KEY,
    expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sheets_by_expiry ON sheets (expires);

CREATE TABLE counters (
    sheet TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
    name  TEXT NOT NULL,
    value INTEGER NOT NULL,
    PRIMARY KEY (sheet, name)
) STRICT, WITHOUT ROWID;

-- The tallies lately added, so that a repeat is not.
CREATE TABLE tallies (
    sheet   TEXT NOT NULL,
    id      TEXT NOT NULL,
    expires INTEGER NOT NULL,
    PRIMARY KEY (sheet, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX tallies_by_expiry ON tallies (expires);
