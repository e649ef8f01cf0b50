CREATE TABLE jiule_dealer.rounds (
    table_id text COLLATE "C" NOT NULL,
    round bigint NOT NULL CHECK (round >= 1),
    ace_points smallint NOT NULL CHECK (ace_points IN (1, 6)),
    closes_at_ms bigint NOT NULL,
    previous bytea NOT NULL,
    beacon_chain bytea NOT NULL,
    beacon_round bigint NOT NULL,
    seed_hash bytea NOT NULL,
    commitment bytea NOT NULL,
    signature bytea NOT NULL,
    -- The public key names the secret that signs the round and that encrypts its seed.
    dealer_key bytea NOT NULL,
    encrypted_seed bytea NOT NULL,
    bet_count bigint,
    totals bigint[],
    bets_root bytea,
    seal bytea,
    seal_signature bytea,
    proof text CHECK (proof IS NULL OR seal IS NOT NULL),
    PRIMARY KEY (table_id, round)
);

CREATE TABLE jiule_dealer.keys (
    public_key bytea PRIMARY KEY,
    first_used_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE jiule_dealer.retired_tables (table_id text COLLATE "C" PRIMARY KEY);

CREATE FUNCTION jiule_dealer.write_once() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM jsonb_each(jsonb_strip_nulls(to_jsonb(OLD)))
               WHERE value <> to_jsonb(NEW) -> key) THEN
        RAISE check_violation USING MESSAGE = 'a commitment, seal or deal is never changed';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER write_once BEFORE UPDATE ON jiule_dealer.rounds
    FOR EACH ROW EXECUTE FUNCTION jiule_dealer.write_once();
