CREATE TABLE jiule_gateway.installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    era bigint NOT NULL DEFAULT 0,
    salt uuid NOT NULL DEFAULT gen_random_uuid()
);

INSERT INTO jiule_gateway.installation DEFAULT VALUES;

-- A player who has not visited has a row only because an operator suspended or erased them.
ALTER TABLE jiule_gateway.players
    ADD visited boolean NOT NULL DEFAULT true,
    ADD coins_locked boolean NOT NULL DEFAULT false;

-- It takes the id that release 0.1.0 would give a `sub`, so that either can be looked up.
CREATE FUNCTION jiule_gateway.digest_of(derived_id text) RETURNS bytea LANGUAGE sql STABLE
    RETURN sha256(uuid_send((SELECT salt FROM jiule_gateway.installation))
                  || convert_to(derived_id, 'UTF8'));

-- Which player each of the operator's own users is. Erasure takes `subject` away and leaves the
-- digest, by which a later credit to that user is refused.
CREATE TABLE jiule_gateway.subjects (
    digest bytea PRIMARY KEY,
    player_id text COLLATE "C" NOT NULL UNIQUE,
    subject text
);

-- What the wallet has yet to be told, for the feeds. Triggers write it, so that it also holds what
-- a gateway of release 0.1.0 does. With an empty `kind`, there is nothing to announce.
CREATE TABLE jiule_gateway.news (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    player_id text COLLATE "C" NOT NULL
);

CREATE FUNCTION jiule_gateway.note_news() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO jiule_gateway.news (kind, player_id)
    SELECT kind, NEW.id FROM (VALUES
        ('sign_up', NEW.visited AND OLD.visited IS NOT TRUE),
        ('suspension', NEW.suspended AND (OLD.suspended IS NOT TRUE
                                          OR OLD.coins_locked <> NEW.coins_locked)),
        ('reinstatement', OLD.suspended AND NOT NEW.suspended),
        ('erasure', NEW.erased AND OLD.erased IS NOT TRUE)) AS news (kind, happened)
    WHERE happened;
    IF NEW.erased THEN
        UPDATE jiule_gateway.subjects SET subject = NULL WHERE player_id = NEW.id;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER newsworthy AFTER INSERT OR UPDATE OF visited, suspended, coins_locked, erased
    ON jiule_gateway.players FOR EACH ROW EXECUTE FUNCTION jiule_gateway.note_news();

-- The ledger's reasons are found by the transfer's key.
CREATE INDEX transfers_by_key ON jiule_gateway.operator_actions ((nullif(detail, '')::jsonb ->> 'key'))
    WHERE action = 'transfer';
