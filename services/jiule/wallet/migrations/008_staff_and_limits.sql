-- STAFF

-- The operators who are not in the settings file. One who signs in with the company's provider has
-- its `sub` for them, and a row for each session.
CREATE TABLE jiule_wallet.operator_tokens (
    token_sha256 text COLLATE "C" PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    sub text,
    scope text NOT NULL,
    ceiling bigint,
    daily_ceiling bigint,
    added_by text,
    added_at_ms bigint NOT NULL DEFAULT jiule_wallet.now_ms(),
    expires_at_ms bigint,
    removed boolean NOT NULL DEFAULT false
);

CREATE INDEX operator_tokens_by_name ON jiule_wallet.operator_tokens (name, added_at_ms);

CREATE TABLE jiule_wallet.operator_uses (
    name text COLLATE "C" PRIMARY KEY,
    at_ms bigint NOT NULL
);

-- What operators who have a daily ceiling have moved, by the minute, in the last day.
CREATE TABLE jiule_wallet.moved (
    operator text COLLATE "C" NOT NULL,
    minute bigint NOT NULL,
    coins bigint NOT NULL,
    PRIMARY KEY (operator, minute)
);

CREATE TABLE jiule_wallet.approvals (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key text COLLATE "C" NOT NULL,
    operator text COLLATE "C" NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    amount bigint NOT NULL,
    take_all boolean NOT NULL,
    sweep boolean NOT NULL,
    expected_balance bigint,
    asked_at_ms bigint NOT NULL DEFAULT jiule_wallet.now_ms(),
    state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'approved', 'rejected')),
    decided_by text COLLATE "C",
    decided_at_ms bigint,
    UNIQUE (key, operator),
    CONSTRAINT by_somebody_else CHECK (state <> 'approved' OR (decided_by <> operator) IS TRUE)
);

CREATE INDEX approvals_by_state ON jiule_wallet.approvals (state, id);

CREATE TRIGGER decided_once AFTER UPDATE ON jiule_wallet.approvals FOR EACH ROW
    WHEN (OLD.state <> 'waiting')
    EXECUTE FUNCTION jiule_wallet.refuse('an approval is decided once');


-- PLAYERS' OWN LIMITS

-- The columns are the fields of `own_limits.Limits`. Only a player who has set one has a row, and
-- it is changed only while their account is locked.
CREATE TABLE jiule_wallet.limits (
    player_id text COLLATE "C" PRIMARY KEY,
    utc_offset_minutes integer NOT NULL,
    day integer NOT NULL,
    day_net bigint NOT NULL,
    loss_limit bigint,
    next_from_ms bigint,
    next_loss_limit bigint,
    break_until_ms bigint NOT NULL,
    reminder_minutes integer
) WITH (fillfactor = 70);

CREATE FUNCTION jiule_wallet.day_of(at_ms bigint, utc_offset_minutes integer) RETURNS integer
    LANGUAGE sql IMMUTABLE RETURN (at_ms + 60000 * utc_offset_minutes) / 86400000;

-- In the payment's own transaction, so that no bet is judged by a result that is out of date.
CREATE FUNCTION jiule_wallet.add_to_days_net() RETURNS trigger LANGUAGE plpgsql
SET jit = off SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    UPDATE jiule_wallet.limits SET day = paid.day,
        day_net = paid.amount + CASE WHEN limits.day = paid.day THEN day_net ELSE 0 END
    FROM (SELECT account_id, sum(amount) AS amount,
                 max(jiule_wallet.day_of(created_at_ms, utc_offset_minutes)) AS day
          FROM added,
          LATERAL (SELECT * FROM jiule_wallet.limits WHERE player_id = account_id LIMIT 1) AS own,
          LATERAL (SELECT * FROM jiule_wallet.transfers
                   WHERE id = transfer_id AND own.player_id IS NOT NULL LIMIT 1) AS transfer
          WHERE kind = 'settlement' GROUP BY 1) AS paid
    WHERE player_id = account_id;
    RETURN NULL;
END $$;

CREATE TRIGGER counted_for_limits AFTER INSERT ON jiule_wallet.entries
    REFERENCING NEW TABLE AS added EXECUTE FUNCTION jiule_wallet.add_to_days_net();

-- As JSON, by player. It is called beside `read_batch`, and sees the same snapshot.
CREATE FUNCTION jiule_wallet.read_limits(player_ids text[]) RETURNS text LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT json_object_agg(player_id, json_build_array(
                       utc_offset_minutes, day, day_net, loss_limit, next_from_ms, next_loss_limit,
                       break_until_ms, reminder_minutes))
            FROM jiule_wallet.limits WHERE player_id = ANY (player_ids));
END $$;
