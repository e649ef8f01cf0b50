-- These rows only explain. They are in tables of their own so that an accepted bet pays nothing.

-- The limit that refused a bet, and what counted towards it at that moment. `own` marks a limit
-- that the player set, and `until_ms` is when their break was to end.
CREATE TABLE jiule_wallet.grounds (
    round_id bigint NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    bet_id bytea NOT NULL,
    limit_coins bigint,
    counted bigint,
    until_ms bigint,
    own boolean NOT NULL,
    PRIMARY KEY (round_id, player_id, bet_id)
);

CREATE INDEX own_grounds ON jiule_wallet.grounds (player_id) WHERE own;

-- Erasing a player takes their own limits away, and so must take these copies too.
CREATE FUNCTION jiule_wallet.forget_own_grounds() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM jiule_wallet.grounds WHERE own AND player_id = OLD.player_id;
    RETURN NULL;
END $$;

CREATE TRIGGER forgotten AFTER DELETE ON jiule_wallet.limits FOR EACH ROW
    EXECUTE FUNCTION jiule_wallet.forget_own_grounds();

-- When a player ran away.
CREATE TABLE jiule_wallet.exits (
    round_id bigint NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    ran_away_at_ms bigint NOT NULL,
    PRIMARY KEY (round_id, player_id)
);
