CREATE FUNCTION jiule_table.never_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = 'a revealed round is never changed';
END $$;

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_table.rounds
    EXECUTE FUNCTION jiule_table.never_change();
