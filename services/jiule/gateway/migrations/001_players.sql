-- All personal data is here. Every other schema knows a player only by id.
CREATE TABLE jiule_gateway.players (
    id text COLLATE "C" PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    username text COLLATE "C" UNIQUE,
    password_hash text,
    suspended boolean NOT NULL DEFAULT false,
    erased boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    CHECK ((username IS NULL) = (password_hash IS NULL))
);

CREATE INDEX players_by_name ON jiule_gateway.players (name, id);

CREATE TABLE jiule_gateway.sessions (
    id text COLLATE "C" PRIMARY KEY,
    player_id text COLLATE "C" NOT NULL REFERENCES jiule_gateway.players,
    secret_sha256 bytea NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE INDEX sessions_by_player ON jiule_gateway.sessions (player_id);
CREATE INDEX sessions_by_expiry ON jiule_gateway.sessions (expires_at);

-- Players whose sockets every gateway must check again. Rows are kept for an hour.
CREATE TABLE jiule_gateway.changes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    player_id text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX changes_by_time ON jiule_gateway.changes (created_at);

CREATE TABLE jiule_gateway.operator_actions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    operator text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    reason text NOT NULL,
    -- Null if the gateway stopped before it knew.
    outcome text,
    created_at timestamptz NOT NULL DEFAULT now()
);
