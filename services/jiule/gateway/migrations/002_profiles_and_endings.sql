-- With no avatar, a page picks one from the player's id. A player who has an alias is anonymous.
ALTER TABLE jiule_gateway.players
    ADD avatar smallint,
    ADD alias text;

-- Why a session was ended, for whoever still holds its token. Kept until it would have expired.
CREATE TABLE jiule_gateway.ended_sessions (
    id text COLLATE "C" PRIMARY KEY,
    secret_sha256 bytea NOT NULL,
    expires_at timestamptz NOT NULL,
    reason text NOT NULL
);

CREATE INDEX ended_sessions_by_expiry ON jiule_gateway.ended_sessions (expires_at);
