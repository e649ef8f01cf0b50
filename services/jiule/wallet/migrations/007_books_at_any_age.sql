-- THE FEED

-- When each position was given. A cursor names it, and so can tell a ledger that was restored from
-- the one that it read. It is null for a position that is older than this column.
ALTER TABLE jiule_wallet.feed ADD stamp bigint;

CREATE FUNCTION jiule_wallet.stamp_position() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.stamp := jiule_wallet.now_ms();
    RETURN NEW;
END $$;

CREATE TRIGGER stamped BEFORE UPDATE ON jiule_wallet.feed FOR EACH ROW
    EXECUTE FUNCTION jiule_wallet.stamp_position();

-- The feed's lines that archiving took away, kept for readers who are behind. `run` is the same in
-- all the packs that were made together, and rises with the clock. A pack with no `lines` only says
-- that they are gone.
CREATE TABLE jiule_wallet.packs (
    run bigint NOT NULL,
    first_position bigint NOT NULL,
    last_position bigint NOT NULL,
    last_transfer_id bigint NOT NULL,
    last_booked_at_ms bigint NOT NULL,
    positions bigint[] NOT NULL DEFAULT '{}',
    stamps bigint[] NOT NULL DEFAULT '{}',
    lines bytea  -- A `ReadLedgerResponse` of protos/, gzipped.
);

CREATE INDEX packs_by_run ON jiule_wallet.packs (run);
CREATE INDEX packs_by_position ON jiule_wallet.packs (last_position);
CREATE INDEX packs_by_transfer ON jiule_wallet.packs (last_transfer_id);
CREATE INDEX packs_by_time ON jiule_wallet.packs (last_booked_at_ms);
CREATE INDEX packs_with_no_lines ON jiule_wallet.packs (run) WHERE lines IS NULL;

-- The time in milliseconds times 8191, plus a count of runs that goes round at 8191. The time keeps
-- a number from coming again after a restore, and the count tells runs apart in 13 bits.
CREATE FUNCTION jiule_wallet.next_run() RETURNS bigint LANGUAGE sql
    RETURN (SELECT greatest(jiule_wallet.now_ms(), run / 8191 + 1) * 8191 + (run + 1) % 8191
            FROM (SELECT coalesce(max(run), 0) AS run FROM jiule_wallet.packs) AS last);

-- Release 0.1.0 archives without packing, and leaves the transfers' own rows behind.
CREATE VIEW jiule_wallet.unpacked AS
    SELECT jiule_wallet.next_run() AS run, 0 AS first_position,
           coalesce(max(position), 0) AS last_position, max(transfers.id) AS last_transfer_id,
           max(closes_at_ms) AS last_booked_at_ms
    FROM jiule_wallet.rounds JOIN jiule_wallet.transfers ON round_id = rounds.id
    LEFT JOIN jiule_wallet.feed ON transfer_id = transfers.id
    WHERE archived HAVING count(*) > 0;

INSERT INTO jiule_wallet.packs SELECT * FROM jiule_wallet.unpacked;

CREATE FUNCTION jiule_wallet.note_unpacked() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO jiule_wallet.packs SELECT * FROM jiule_wallet.unpacked;
    RETURN NULL;
END $$;

CREATE TRIGGER unpacked AFTER INSERT ON jiule_wallet.checkpoints
    WHEN (current_setting('jiule.packing', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION jiule_wallet.note_unpacked();

DROP TRIGGER kept ON jiule_wallet.feed;
CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_wallet.feed
    WHEN (current_setting('jiule.archiving', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION jiule_wallet.refuse('the feed is never changed');


-- ROUNDS THAT HAVE LEFT THE DATABASE

DROP TRIGGER kept ON jiule_wallet.rounds;
CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_wallet.rounds
    WHEN (current_setting('jiule.archiving', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION jiule_wallet.refuse('rounds are never deleted');

CREATE TABLE jiule_wallet.dropped_rounds (
    table_id text COLLATE "C" PRIMARY KEY,
    through bigint NOT NULL
);

CREATE FUNCTION jiule_wallet.round_must_be_new() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM jiule_wallet.dropped_rounds
               WHERE table_id = NEW.table_id AND through >= NEW.round) THEN
        RAISE check_violation USING MESSAGE = 'an archived round is never opened again';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER never_twice AFTER INSERT ON jiule_wallet.rounds FOR EACH ROW
    EXECUTE FUNCTION jiule_wallet.round_must_be_new();

-- Their totals, by the quarter of an hour, since every time zone's days begin on one.
CREATE TABLE jiule_wallet.dropped_totals (
    starts_at_ms bigint NOT NULL,
    room_id text COLLATE "C" NOT NULL,
    rounds bigint NOT NULL,
    bets bigint NOT NULL,
    staked numeric NOT NULL,
    banker_net numeric NOT NULL,
    house_net numeric NOT NULL,
    forfeited numeric NOT NULL,
    PRIMARY KEY (starts_at_ms, room_id)
);


-- DISPUTES

ALTER TABLE jiule_wallet.bets ADD judged_at_ms bigint;
ALTER TABLE jiule_wallet.bets ALTER judged_at_ms SET DEFAULT jiule_wallet.now_ms();
ALTER TABLE jiule_wallet.early_refusals ADD judged_at_ms bigint;
ALTER TABLE jiule_wallet.early_refusals ALTER judged_at_ms SET DEFAULT jiule_wallet.now_ms();

-- Bets that came when their round could take none from that player. No verdict depends on these
-- rows, so they are written with no lock. Each player's newest are kept.
CREATE TABLE jiule_wallet.late_bets (
    round_id bigint NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    bet_id bytea NOT NULL,
    area smallint NOT NULL,
    amount bigint NOT NULL,
    refusal text NOT NULL,
    judged_at_ms bigint NOT NULL DEFAULT jiule_wallet.now_ms(),
    id bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (round_id, player_id, bet_id)
);

CREATE INDEX late_bets_by_player ON jiule_wallet.late_bets (player_id, id);

CREATE FUNCTION jiule_wallet.trim_late_bets() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM jiule_wallet.late_bets WHERE ctid = ANY (array(
        SELECT surplus.ctid FROM (SELECT DISTINCT player_id FROM added) AS player,
        LATERAL (SELECT id FROM jiule_wallet.late_bets WHERE player_id = player.player_id
                 ORDER BY id DESC OFFSET 1000 LIMIT 1) AS first_too_old,
        LATERAL (SELECT ctid FROM jiule_wallet.late_bets
                 WHERE player_id = player.player_id AND id <= first_too_old.id
                 FOR UPDATE SKIP LOCKED) AS surplus));
    RETURN NULL;
END $$;

CREATE TRIGGER bounded AFTER INSERT ON jiule_wallet.late_bets REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION jiule_wallet.trim_late_bets();


-- THE OPERATOR'S PLATFORM

-- Operators' transfers, with a set of keys for each credential. `part` is 0 for the transfer that
-- was asked for, and counts those of its sweep. Whoever first uses a key also has a row in
-- `operator_transfers`, where release 0.1.0 looks.
CREATE TABLE jiule_wallet.orders (
    ledger_key text COLLATE "C" PRIMARY KEY,
    key text COLLATE "C" NOT NULL,
    operator text COLLATE "C" NOT NULL,
    part integer NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    amount bigint NOT NULL,
    took_all boolean NOT NULL,
    created_at_ms bigint NOT NULL,
    UNIQUE (key, operator, part)
);

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_wallet.orders
    EXECUTE FUNCTION jiule_wallet.refuse('transfers are never changed');

CREATE TABLE jiule_wallet.sweeps (
    key text COLLATE "C" NOT NULL,
    operator text COLLATE "C" NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    state text NOT NULL CHECK (state IN ('waiting', 'done', 'cancelled')),
    PRIMARY KEY (key, operator)
);

CREATE INDEX waiting_sweeps ON jiule_wallet.sweeps (player_id) WHERE state = 'waiting';

-- What the gateways have said of a player. `subject` is the only personal data outside their schema,
-- and erasure takes it away.
CREATE TABLE jiule_wallet.players (
    id text COLLATE "C" PRIMARY KEY,
    subject text,
    coins_locked boolean NOT NULL DEFAULT false,
    erased boolean NOT NULL DEFAULT false
);

DO $$ BEGIN
    IF to_regrole('jiule_audit') IS NOT NULL THEN
        REVOKE ALL ON jiule_wallet.players FROM jiule_audit;
    END IF;
END $$;

-- News of a player takes its place in the feed as a transfer with no entries.
ALTER TABLE jiule_wallet.transfers ADD player_id text COLLATE "C";
