"""Every stored table, in SQL that SQLite and PostgreSQL both take."""

# The n-th script takes a database from version n to version n + 1. What a released script does never changes.
MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE logins (
        login TEXT PRIMARY KEY, role TEXT NOT NULL, name TEXT NOT NULL, json BOOLEAN NOT NULL, joined_at REAL NOT NULL
    );
    CREATE TABLE runs (
        epoch INTEGER NOT NULL, run INTEGER NOT NULL, game TEXT NOT NULL, login TEXT NOT NULL, name TEXT NOT NULL,
        survived_s REAL NOT NULL, kills INTEGER NOT NULL, ranked BOOLEAN NOT NULL, cause TEXT, ended_at REAL NOT NULL,
        PRIMARY KEY (epoch, run)
    );
    CREATE INDEX runs_by_score ON runs (game, survived_s DESC, kills DESC) WHERE ranked AND cause IS NOT NULL;
    """,
    """
    ALTER TABLE logins ADD COLUMN room TEXT;
    ALTER TABLE logins ADD COLUMN account TEXT;
    ALTER TABLE logins ADD COLUMN compact BOOLEAN NOT NULL DEFAULT FALSE;
    ALTER TABLE runs ADD COLUMN points INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN won BOOLEAN;
    ALTER TABLE runs ADD COLUMN account TEXT;
    ALTER TABLE runs ADD COLUMN recording TEXT;
    CREATE INDEX runs_by_points ON runs (game, points DESC, survived_s DESC) WHERE ranked AND cause IS NOT NULL;
    CREATE TABLE rooms (code TEXT PRIMARY KEY, game TEXT NOT NULL);
    """,
    # Earlier runs do not say where they were played, but a login says since when it has been in its room.
    """
    ALTER TABLE rooms ADD COLUMN by_guest BOOLEAN NOT NULL DEFAULT FALSE;
    ALTER TABLE runs ADD COLUMN room TEXT;
    CREATE TEMP TABLE private (epoch INTEGER PRIMARY KEY, room TEXT);
    INSERT INTO private SELECT epoch, logins.room FROM runs JOIN logins USING (login)
        WHERE logins.room IS NOT NULL AND joined_at <= ended_at ON CONFLICT DO NOTHING;
    UPDATE runs SET room = (SELECT room FROM private WHERE epoch = runs.epoch)
        WHERE epoch IN (SELECT epoch FROM private);
    DROP TABLE private;
    DROP INDEX runs_by_score;
    DROP INDEX runs_by_points;
    CREATE INDEX runs_by_score ON runs (game, survived_s DESC, kills DESC, ended_at) WHERE ranked AND cause IS NOT NULL;
    CREATE INDEX runs_by_points ON runs (game, points DESC, survived_s DESC, ended_at)
        WHERE ranked AND cause IS NOT NULL;
    CREATE INDEX open_runs ON runs (epoch) WHERE cause IS NULL;
    """,
    """
    ALTER TABLE rooms ADD COLUMN options TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE rooms ADD COLUMN listed BOOLEAN NOT NULL DEFAULT FALSE;
    ALTER TABLE logins ADD COLUMN ticket TEXT;
    CREATE TABLE profiles (
        owner TEXT NOT NULL, game TEXT NOT NULL, revision INTEGER NOT NULL, data TEXT NOT NULL,
        PRIMARY KEY (owner, game)
    );
    """,
    # The tables from `tickets` on stay empty on a single server.
    """
    ALTER TABLE rooms ADD COLUMN opened_at REAL NOT NULL DEFAULT 0;
    CREATE INDEX logins_by_room ON logins (room);
    CREATE INDEX logins_by_account ON logins (account);
    CREATE TABLE tickets (
        key TEXT PRIMARY KEY, account TEXT NOT NULL, name TEXT NOT NULL, room TEXT, expires_at REAL NOT NULL, data TEXT
    );
    CREATE TABLE nodes (
        id TEXT PRIMARY KEY, url TEXT NOT NULL, games TEXT NOT NULL, terms TEXT NOT NULL, most_rooms INTEGER NOT NULL,
        busy REAL NOT NULL, draining BOOLEAN NOT NULL, renewed_at REAL NOT NULL
    );
    CREATE TABLE placements (room TEXT PRIMARY KEY, game TEXT NOT NULL, node TEXT);
    CREATE TABLE snapshots (room TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE recordings (
        name TEXT PRIMARY KEY, room TEXT NOT NULL, game TEXT NOT NULL, opening TEXT NOT NULL, to_s REAL NOT NULL,
        size INTEGER NOT NULL, live BOOLEAN NOT NULL
    );
    CREATE INDEX live_recordings ON recordings (room) WHERE live;
    CREATE TABLE recording_parts (
        recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE, start INTEGER NOT NULL, label TEXT,
        content BLOB NOT NULL, PRIMARY KEY (recording, start)
    );
    CREATE INDEX labelled_parts ON recording_parts (recording, start) WHERE label IS NOT NULL;
    CREATE TABLE art (file TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE recording_art (
        recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE, file TEXT NOT NULL,
        PRIMARY KEY (recording, file)
    );
    CREATE INDEX recording_art_by_file ON recording_art (file);
    CREATE TABLE node_art (node TEXT NOT NULL, file TEXT NOT NULL, PRIMARY KEY (node, file));
    """,
)
