-- The archive may delete a table's old rounds, but never its newest. None of them can be committed
-- again, since a round is only ever added after all the others of its table.
DROP TRIGGER kept ON jiule_dealer.rounds;
CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_dealer.rounds
    WHEN (current_setting('jiule.archiving', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION jiule_dealer.keep_for_ever();

CREATE FUNCTION jiule_dealer.round_must_be_newest() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM jiule_dealer.rounds WHERE table_id = NEW.table_id AND round > NEW.round) THEN
        RAISE check_violation USING MESSAGE = 'a round is never committed twice';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER never_twice BEFORE INSERT ON jiule_dealer.rounds FOR EACH ROW
    EXECUTE FUNCTION jiule_dealer.round_must_be_newest();
