-- A replica's row is the lease on all its tables: they are free to take once it has expired.
CREATE TABLE jiule_table.replicas (
    id text COLLATE "C" PRIMARY KEY,
    address text NOT NULL,
    table_ids text[] NOT NULL,
    draining boolean NOT NULL,
    expires_at timestamptz NOT NULL
) WITH (fillfactor = 20);

CREATE TABLE jiule_table.tables (
    id text COLLATE "C" PRIMARY KEY,
    owner_id text,
    -- Rises with every change of owner, and fences the last one's writes.
    epoch bigint NOT NULL DEFAULT 0,
    -- Rises with every save, so that one that timed out cannot land on top of a later one.
    version bigint NOT NULL DEFAULT 0,
    resting boolean NOT NULL DEFAULT true,
    state text
) WITH (fillfactor = 30);

CREATE TABLE jiule_table.rounds (
    table_id text COLLATE "C" NOT NULL,
    round bigint NOT NULL,
    -- A `RoundRecord` of protos/.
    record bytea NOT NULL,
    proof text NOT NULL,
    PRIMARY KEY (table_id, round)
);

CREATE TABLE jiule_table.outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic text NOT NULL,
    key text NOT NULL,
    payload bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
