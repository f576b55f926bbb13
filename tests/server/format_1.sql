-- A database as format 1 wrote it. Every later version must open it whole, so it never changes.
BEGIN TRANSACTION;
CREATE TABLE logins (
        login TEXT PRIMARY KEY, role TEXT NOT NULL, name TEXT NOT NULL, json INTEGER NOT NULL, joined_at REAL NOT NULL
    );
INSERT INTO "logins" VALUES('0badcafep0','p','Zoë',0,1797999000.0);
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('secret','0000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO "meta" VALUES('tag','0badcafe');
INSERT INTO "meta" VALUES('p','1');
CREATE TABLE runs (
        epoch INTEGER NOT NULL, run INTEGER NOT NULL, game TEXT NOT NULL, login TEXT NOT NULL, name TEXT NOT NULL,
        survived_s REAL NOT NULL, kills INTEGER NOT NULL, ranked INTEGER NOT NULL, cause TEXT, ended_at REAL NOT NULL,
        PRIMARY KEY (epoch, run)
    );
INSERT INTO "runs" VALUES(7,1,'garage','0badcafep0','Zoë',181.5,64,1,'vampire',1798000000.0);
CREATE INDEX runs_by_score ON runs (game, survived_s DESC, kills DESC) WHERE ranked AND cause IS NOT NULL;
COMMIT;
PRAGMA user_version = 1;
