-- The operators of the settings file get rows too, so that their tokens can be replaced, and so
-- that it is noticed when one of them leaves the file.
ALTER TABLE jiule_wallet.operator_tokens
    -- Of the operator: 'file', 'api' or 'sign_in'.
    ADD source text NOT NULL DEFAULT 'api',
    -- This very token's hash came from the settings file. It works only while it is there.
    ADD listed boolean NOT NULL DEFAULT false,
    -- What was begun under this name before then was begun by somebody who has been removed.
    ADD since_ms bigint NOT NULL DEFAULT 0,
    -- Whoever made the token, and whoever could have held the token with which they did.
    ADD seen_by text[] NOT NULL DEFAULT '{}',
    -- Addresses and the like, in lower case. Names that share one belong to one person.
    ADD known_as text[] NOT NULL DEFAULT '{}',
    -- When it stops, because a newer token has taken its place.
    ADD replaced_at_ms bigint,
    -- Its operator, or its maker, has left the settings file. It works again if they are put back.
    ADD parted boolean NOT NULL DEFAULT false,
    -- It came back with a backup, so its holder may have been removed since.
    ADD restored boolean NOT NULL DEFAULT false;

UPDATE jiule_wallet.operator_tokens SET source = 'sign_in',
    known_as = ARRAY[lower(regexp_replace(name, '^sso:|#[0-9a-f]{8}$', '', 'g'))]
WHERE sub IS NOT NULL;

UPDATE jiule_wallet.operator_tokens SET known_as = ARRAY[lower(name)]
WHERE sub IS NULL AND name LIKE '%@%';

WITH RECURSIVE makers (token_sha256, maker, at_ms) AS (
    SELECT token_sha256, added_by, added_at_ms FROM jiule_wallet.operator_tokens
    UNION
    SELECT makers.token_sha256, added_by, added_at_ms
    FROM makers JOIN jiule_wallet.operator_tokens ON name = maker COLLATE "C" AND added_at_ms <= at_ms)
UPDATE jiule_wallet.operator_tokens AS made
SET seen_by = array(SELECT DISTINCT maker FROM makers
                    WHERE makers.token_sha256 = made.token_sha256 AND maker IS NOT NULL);

-- Every name of the person who has this one.
CREATE FUNCTION jiule_wallet.names_of(who text) RETURNS SETOF text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT who COLLATE "C"
    UNION
    SELECT other.name
    FROM jiule_wallet.operator_tokens AS own
    JOIN jiule_wallet.operator_tokens AS other ON other.known_as && own.known_as
    WHERE own.name = who;
END;
