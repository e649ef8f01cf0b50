-- 9007199254740991 is 2^53 - 1, the largest whole number that JavaScript holds exactly.
-- Ids compare by their bytes, so that every server locks them in one order.

CREATE TABLE jiule_wallet.accounts (
    id text COLLATE "C" PRIMARY KEY,
    balance bigint NOT NULL DEFAULT 0,
    held bigint NOT NULL DEFAULT 0,
    version bigint NOT NULL DEFAULT 0,
    CONSTRAINT held_coins_exist CHECK (0 <= held AND held <= balance),
    CONSTRAINT a_win_fits CHECK (balance + held <= 9007199254740991)
) WITH (fillfactor = 50);

-- The unique player is what lets a player bank at one table at a time.
CREATE TABLE jiule_wallet.seats (
    table_id text COLLATE "C" PRIMARY KEY,
    turn bigint NOT NULL DEFAULT 0,
    player_id text COLLATE "C" UNIQUE,
    fled boolean NOT NULL DEFAULT false,
    retired boolean NOT NULL DEFAULT false
);

-- `id` rises with time and leads the keys of bets and stakes, so old ranges can be dropped whole.
CREATE TABLE jiule_wallet.rounds (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    table_id text COLLATE "C" NOT NULL,
    round bigint NOT NULL,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'shut', 'settled', 'returned')),
    banker_id text COLLATE "C",
    frozen bigint NOT NULL CHECK (frozen >= 0),
    minimum_bet bigint NOT NULL,
    player_limit bigint NOT NULL,
    area_limit bigint,
    closes_at_ms bigint NOT NULL,
    bet_count bigint NOT NULL DEFAULT 0,
    totals bigint[] NOT NULL DEFAULT '{0,0,0,0,0,0}',
    results smallint[],
    banker_net bigint,
    forfeited bigint,
    winner_ids text[],
    winner_nets bigint[],
    settled_at_ms bigint,
    archived boolean NOT NULL DEFAULT false,
    UNIQUE (table_id, round),
    CONSTRAINT the_banker_can_pay
        CHECK (totals[1] + totals[2] + totals[3] + totals[4] + totals[5] + totals[6] <= frozen)
) WITH (fillfactor = 70);

CREATE UNIQUE INDEX one_unsettled_round ON jiule_wallet.rounds (table_id) WHERE settled_at_ms IS NULL;

CREATE INDEX rounds_by_time ON jiule_wallet.rounds (closes_at_ms);
CREATE INDEX rounds_to_archive ON jiule_wallet.rounds (id) WHERE NOT archived;

-- Every stored verdict: an accepted bet has its place in the round, and a refused one its reason.
CREATE TABLE jiule_wallet.bets (
    round_id bigint NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    bet_id bytea NOT NULL,
    area smallint NOT NULL CHECK (area BETWEEN 1 AND 6),
    amount bigint NOT NULL CHECK (amount BETWEEN 1 AND 9007199254740991),
    position bigint,
    refusal text,
    PRIMARY KEY (round_id, player_id, bet_id),
    CONSTRAINT accepted_or_refused CHECK ((position IS NULL) <> (refusal IS NULL))
);

-- A player's part in a round. The banker has a row too, with no stakes.
CREATE TABLE jiule_wallet.stakes (
    round_id bigint NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    shun bigint NOT NULL DEFAULT 0,
    tian bigint NOT NULL DEFAULT 0,
    dao bigint NOT NULL DEFAULT 0,
    bridge bigint NOT NULL DEFAULT 0,
    shun_corner bigint NOT NULL DEFAULT 0,
    dao_corner bigint NOT NULL DEFAULT 0,
    refusals integer NOT NULL DEFAULT 0,
    ran_away boolean NOT NULL DEFAULT false,
    PRIMARY KEY (round_id, player_id)
) WITH (fillfactor = 70);

CREATE INDEX stakes_by_player ON jiule_wallet.stakes (player_id, round_id);
CREATE INDEX forced_exits ON jiule_wallet.stakes (player_id, round_id) WHERE ran_away;

CREATE TABLE jiule_wallet.transfers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key text COLLATE "C" NOT NULL UNIQUE,
    kind text NOT NULL,
    round_id bigint UNIQUE,
    created_at_ms bigint NOT NULL
);

-- Ids commit out of order, so a transfer gets its place in the feed only after it has committed.
CREATE TABLE jiule_wallet.feed (
    transfer_id bigint PRIMARY KEY,
    position bigint UNIQUE
);

CREATE TABLE jiule_wallet.operator_transfers (
    key text COLLATE "C" PRIMARY KEY,
    player_id text COLLATE "C" NOT NULL,
    amount bigint NOT NULL,
    took_all boolean NOT NULL,
    operator text NOT NULL,
    created_at_ms bigint NOT NULL
);

-- The sum of each account's archived entries.
CREATE TABLE jiule_wallet.checkpoints (
    account_id text COLLATE "C" PRIMARY KEY,
    amount numeric NOT NULL
);

-- The accounts 'mint' and 'forfeits' have entries but no balance row, so no row is hot.
CREATE TABLE jiule_wallet.entries (
    transfer_id bigint NOT NULL,
    account_id text COLLATE "C" NOT NULL,
    amount bigint NOT NULL CHECK (amount <> 0),
    PRIMARY KEY (transfer_id, account_id)
);

CREATE INDEX entries_by_account ON jiule_wallet.entries (account_id, transfer_id);

CREATE TABLE jiule_wallet.outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic text NOT NULL,
    key text NOT NULL,
    payload bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE FUNCTION jiule_wallet.entries_must_balance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY transfer_id HAVING sum(amount) <> 0) THEN
        RAISE check_violation USING MESSAGE = 'the entries of a transfer must sum to zero';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER balanced AFTER INSERT ON jiule_wallet.entries REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION jiule_wallet.entries_must_balance();

CREATE FUNCTION jiule_wallet.never_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('jiule.archiving', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE check_violation USING MESSAGE = format('%s are never changed', TG_TABLE_NAME);
END $$;

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_wallet.entries
    FOR EACH STATEMENT EXECUTE FUNCTION jiule_wallet.never_change();
CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_wallet.transfers
    FOR EACH STATEMENT EXECUTE FUNCTION jiule_wallet.never_change();
CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_wallet.bets
    FOR EACH STATEMENT EXECUTE FUNCTION jiule_wallet.never_change();

CREATE FUNCTION jiule_wallet.now_ms() RETURNS bigint LANGUAGE sql
    RETURN floor(extract(epoch FROM clock_timestamp()) * 1000);

-- A batch that was judged in time, but then stalled, must not commit once the beacon could be
-- known. That is 2 s after the close, less what the clocks may differ by. Its bets are sent again.
CREATE FUNCTION jiule_wallet.bets_must_commit_in_time() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.state <> 'open' OR jiule_wallet.now_ms() >= OLD.closes_at_ms + 500 THEN
        RAISE serialization_failure USING MESSAGE = 'betting closed before the commit';
    END IF;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER in_time AFTER UPDATE ON jiule_wallet.rounds
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.bet_count <> OLD.bet_count)
    EXECUTE FUNCTION jiule_wallet.bets_must_commit_in_time();
