-- Work that is asked for or running: one row, and one live job, for each key.
CREATE TABLE taintgate_work (
  name     TEXT PRIMARY KEY,
  lane     TEXT NOT NULL,
  data     TEXT NOT NULL,
  job      BIGINT NOT NULL,            -- the only River job that may do it
  asked_at BIGINT NOT NULL,            -- the oldest request not yet begun, in Unix ms; 0 for none
  replica  TEXT NOT NULL DEFAULT '',   -- who is doing it now
  deaths   INTEGER NOT NULL DEFAULT 0, -- replicas in a row that died while doing it
  resting  BOOLEAN NOT NULL DEFAULT FALSE -- it failed, and waits for a retry
);

CREATE TABLE taintgate_replicas (
  id    TEXT PRIMARY KEY,
  beats BIGINT NOT NULL
);

CREATE TABLE taintgate_locks (
  name    TEXT PRIMARY KEY,
  replica TEXT NOT NULL
);

CREATE TABLE taintgate_reviews (
  repository BIGINT NOT NULL,
  pull       BIGINT NOT NULL,
  review     BIGINT NOT NULL,
  sha        TEXT NOT NULL,
  PRIMARY KEY (repository, pull, review)
);

CREATE TABLE taintgate_pushes (
  repository BIGINT NOT NULL,
  pull       BIGINT NOT NULL,
  sha        TEXT NOT NULL,
  login      TEXT NOT NULL,
  bot        BOOLEAN NOT NULL,
  PRIMARY KEY (repository, pull, sha, login)
);

CREATE TABLE taintgate_taints (
  repository BIGINT NOT NULL,
  pull       BIGINT NOT NULL,
  kind       TEXT NOT NULL,
  agent      TEXT NOT NULL,
  subject    TEXT NOT NULL,
  PRIMARY KEY (repository, pull, kind, agent, subject)
);

-- A digest of the check run that stands on each commit, to spare a second one.
CREATE TABLE taintgate_checks (
  repository BIGINT NOT NULL,
  sha        TEXT NOT NULL,
  digest     TEXT NOT NULL,
  posted_at  BIGINT NOT NULL,
  PRIMARY KEY (repository, sha)
);
