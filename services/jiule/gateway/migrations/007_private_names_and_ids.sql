-- For one of the operator's own players: `name_claim`, as it was set when their name was stored.
-- Other players are shown the name only while that is still the setting. Earlier releases did not
-- record it, and took `name` unless they were told otherwise.
ALTER TABLE jiule_gateway.players ADD name_claim text DEFAULT 'name';
ALTER TABLE jiule_gateway.players ALTER name_claim DROP DEFAULT;

-- When they last became anonymous, or stopped. Rounds before then show neither their name nor their
-- alias, since either could be matched with what was seen at the time.
ALTER TABLE jiule_gateway.players ADD hidden_until_ms bigint;

-- Release 0.1.0 made a player's id from their `sub`, so guesses at the `sub` can be tested against
-- it. Other players are shown this in its place. It is null for an id that is random.
CREATE FUNCTION jiule_gateway.stand_in_for(player text) RETURNS text LANGUAGE sql STABLE
    RETURN CASE WHEN starts_with(player, 'p_x') AND NOT EXISTS (
                    SELECT FROM jiule_gateway.subjects
                    WHERE player_id = player AND digest <> jiule_gateway.digest_of(player))
                THEN left(encode(jiule_gateway.digest_of('stand-in ' || player), 'hex'), 32) END;

-- A default name has some of the id's digits, which is enough to confirm a guess.
CREATE FUNCTION jiule_gateway.default_name(id text) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN U&'\73A9\5BB6' || lpad((('x' || right(id, 5))::bit(20)::integer % 100000)::text, 5, '0');

UPDATE jiule_gateway.players SET name = jiule_gateway.default_name(jiule_gateway.stand_in_for(id))
WHERE CASE WHEN jiule_gateway.stand_in_for(id) IS NOT NULL
           THEN name = jiule_gateway.default_name(id) COLLATE "C" END;

DROP FUNCTION jiule_gateway.default_name;
