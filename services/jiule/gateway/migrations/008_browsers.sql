-- One browser may use several installations at the same host. It keeps their sessions apart by this,
-- which is made from the salt so that an older backup gets the same.
ALTER TABLE jiule_gateway.installation ADD id text;
UPDATE jiule_gateway.installation SET id = left(encode(jiule_gateway.digest_of('id'), 'hex'), 8);
ALTER TABLE jiule_gateway.installation ALTER id SET NOT NULL;

-- The last addresses and browsers from which a player who has a password was signed in. Each has
-- guesses of its own, so that a stranger cannot use up the owner's.
CREATE TABLE jiule_gateway.known_places (
    player_id text COLLATE "C" NOT NULL REFERENCES jiule_gateway.players,
    digest bytea NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (player_id, digest)
);
