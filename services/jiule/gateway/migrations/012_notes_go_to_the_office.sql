CREATE OR REPLACE FUNCTION jiule_gateway.drop_what_has_ended() RETURNS trigger LANGUAGE plpgsql AS $$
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
        DELETE FROM jiule_gateway.password_links WHERE player_id = NEW.id;
    END IF;
    RETURN NEW;
END $$;
