-- The whole `rules.room.Room`. It is null in a round that release 0.1.0 opened.
ALTER TABLE jiule_wallet.rounds ADD COLUMN room jsonb;

-- A refusal that release 0.1.0 does not know. `refusal` then holds one that it does.
ALTER TABLE jiule_wallet.bets ADD COLUMN later_refusal text;

-- Who banks at each table. Release 0.1.0 goes on using the old names, through the view.
ALTER TABLE jiule_wallet.seats RENAME TO banks;
ALTER TABLE jiule_wallet.banks RENAME player_id TO banker_id;
ALTER TABLE jiule_wallet.banks RENAME fled TO ran_away;
CREATE VIEW jiule_wallet.seats AS
    SELECT table_id, turn, banker_id AS player_id, ran_away AS fled, retired FROM jiule_wallet.banks;

ALTER INDEX jiule_wallet.forced_exits RENAME TO stakes_run_from;

-- Bets that were refused before their round was opened. They move to `bets` when it is.
CREATE TABLE jiule_wallet.early_refusals (
    table_id text COLLATE "C" NOT NULL,
    round bigint NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    bet_id bytea NOT NULL,
    area smallint NOT NULL,
    amount bigint NOT NULL,
    refusal text NOT NULL,
    later_refusal text,
    id bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (table_id, round, player_id, bet_id)
);

CREATE INDEX early_refusals_by_player ON jiule_wallet.early_refusals (player_id, id);

-- Eight bytes for each accepted bet of an archived round, by which a late copy of it is known.
CREATE TABLE jiule_wallet.archived_bets (
    round_id bigint PRIMARY KEY,
    fingerprints bigint[] NOT NULL
);

CREATE FUNCTION jiule_wallet.fingerprint(player_id text, bet_id bytea, area smallint, amount bigint)
    RETURNS bigint LANGUAGE sql STABLE
    RETURN ('x' || left(encode(sha256(
        bet_id || int2send(area) || int8send(amount) || convert_to(player_id, 'UTF8')
    ), 'hex'), 16))::bit(64)::bigint;
