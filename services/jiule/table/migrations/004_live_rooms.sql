-- What operators have changed of a room. The row with an empty id is for everything.
CREATE TABLE jiule_table.room_changes (
    room_id text COLLATE "C" PRIMARY KEY,
    -- A JSON object, with keys of the settings file.
    overrides text NOT NULL,
    -- An operator opened it while it was not in the file.
    opened boolean NOT NULL,
    closed boolean NOT NULL,
    paused boolean NOT NULL,
    notice text NOT NULL,
    version bigint NOT NULL
);

CREATE TABLE jiule_table.maintenance (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    room_id text COLLATE "C" NOT NULL,
    starts_at_ms bigint NOT NULL,
    ends_at_ms bigint NOT NULL CHECK (ends_at_ms > starts_at_ms),
    text text NOT NULL
);

-- It changes whenever either table above does. Each replica says which it plays by, except that one
-- of release 0.1.0 says nothing.
ALTER TABLE jiule_table.installation ADD revision bigint NOT NULL DEFAULT 0;
ALTER TABLE jiule_table.replicas ADD revision bigint;
