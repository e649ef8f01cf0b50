ALTER TABLE jiule_gateway.players
    ADD suspended_until_ms bigint,
    ADD suspension_message text,
    -- Names that staff have taken away, and that the player cannot have again.
    ADD barred_names text[] NOT NULL DEFAULT '{}';

CREATE INDEX suspensions_by_end ON jiule_gateway.players (suspended_until_ms)
    WHERE suspended_until_ms IS NOT NULL;

CREATE TABLE jiule_gateway.notes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    player_id text COLLATE "C" NOT NULL REFERENCES jiule_gateway.players,
    operator text NOT NULL,
    text text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX notes_by_player ON jiule_gateway.notes (player_id, id);

-- A player has one at most. A used one is kept, so that a request whose answer was lost can be
-- told from one with a link that never was.
CREATE TABLE jiule_gateway.password_links (
    player_id text COLLATE "C" PRIMARY KEY REFERENCES jiule_gateway.players,
    secret_sha256 bytea NOT NULL UNIQUE,
    expires_at_ms bigint NOT NULL,
    used boolean NOT NULL DEFAULT false
);

-- A trigger, so that it also holds for what a gateway of release 0.1.0 does.
CREATE FUNCTION jiule_gateway.drop_what_has_ended() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT NEW.suspended THEN
        NEW.suspended_until_ms := NULL;
        NEW.suspension_message := NULL;
    END IF;
    IF NEW.password_hash IS DISTINCT FROM OLD.password_hash THEN
        UPDATE jiule_gateway.password_links SET used = true WHERE player_id = NEW.id;
    END IF;
    IF NEW.erased THEN
        NEW.suspension_message := NULL;
        NEW.barred_names := '{}';
        DELETE FROM jiule_gateway.notes WHERE player_id = NEW.id;
        DELETE FROM jiule_gateway.password_links WHERE player_id = NEW.id;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER tidied BEFORE UPDATE OF suspended, erased, password_hash ON jiule_gateway.players
    FOR EACH ROW EXECUTE FUNCTION jiule_gateway.drop_what_has_ended();

CREATE INDEX actions_by_operator ON jiule_gateway.operator_actions (operator, id);
CREATE INDEX actions_by_subject ON jiule_gateway.operator_actions (subject, id);
CREATE INDEX actions_by_kind ON jiule_gateway.operator_actions (action, id);
CREATE INDEX actions_by_time ON jiule_gateway.operator_actions (created_at);


-- SEARCH

-- What is searched: full-width letters are made plain, and Latin ones small.
CREATE FUNCTION jiule_gateway.plain(name text, username text) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN lower(normalize(name || E'\n' || coalesce(username, ''), NFKC) COLLATE "C");

-- Each letter, and each two in a row.
CREATE FUNCTION jiule_gateway.pieces_of(words text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    pieces text[] := string_to_array(words, NULL);
BEGIN
    FOR place IN 2..cardinality(pieces) LOOP
        pieces := pieces || (pieces[place - 1] || pieces[place]);
    END LOOP;
    RETURN pieces;
END $$;

-- With many players, a gateway builds it afterwards, while they go on signing in.
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM jiule_gateway.players OFFSET 10000) THEN
        CREATE INDEX players_by_piece ON jiule_gateway.players
            USING gin (jiule_gateway.pieces_of(jiule_gateway.plain(name, username)))
            WITH (gin_pending_list_limit = 256);
    END IF;
END $$;
