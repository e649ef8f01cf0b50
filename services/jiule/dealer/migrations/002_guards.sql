-- Deleting a round would let it be committed and dealt a second time.
CREATE FUNCTION jiule_dealer.keep_for_ever() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = format('%s are kept for ever', TG_TABLE_NAME);
END $$;

CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_dealer.rounds
    EXECUTE FUNCTION jiule_dealer.keep_for_ever();
CREATE TRIGGER kept BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_dealer.retired_tables
    EXECUTE FUNCTION jiule_dealer.keep_for_ever();
