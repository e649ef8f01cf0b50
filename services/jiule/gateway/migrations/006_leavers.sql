-- A link works only while whoever made it may still make one.
ALTER TABLE jiule_gateway.password_links ADD made_by text, ADD made_at_ms bigint;

UPDATE jiule_gateway.password_links SET (made_by, made_at_ms) = (
    SELECT operator, (extract(epoch FROM created_at) * 1000)::bigint
    FROM jiule_gateway.operator_actions
    WHERE subject = player_id COLLATE "default" AND action = 'password-link'
      AND coalesce(outcome, '') IN ('done', '')
    ORDER BY id DESC LIMIT 1);

DELETE FROM jiule_gateway.password_links WHERE made_by IS NULL;

ALTER TABLE jiule_gateway.password_links ALTER made_by SET NOT NULL, ALTER made_at_ms SET NOT NULL;

-- Tokens of the settings file that have been rotated. It is read only while the wallet is away.
CREATE TABLE jiule_gateway.replaced_tokens (
    token_sha256 text COLLATE "C" PRIMARY KEY,
    at_ms bigint NOT NULL
);

-- The wallet alone now refuses a credit to an erased player, so it must know of them all.
INSERT INTO jiule_gateway.news (kind, player_id) SELECT '', id FROM jiule_gateway.players WHERE erased;
