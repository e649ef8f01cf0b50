DROP TRIGGER immutable ON jiule_table.rounds;
CREATE TRIGGER immutable BEFORE UPDATE OR TRUNCATE ON jiule_table.rounds
    EXECUTE FUNCTION jiule_table.never_change();
CREATE TRIGGER kept BEFORE DELETE ON jiule_table.rounds
    WHEN (current_setting('jiule.archiving', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION jiule_table.never_change();

CREATE TABLE jiule_table.dropped_rounds (
    table_id text COLLATE "C" PRIMARY KEY,
    through bigint NOT NULL
);

CREATE TABLE jiule_table.installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    era bigint NOT NULL DEFAULT 0,
    -- The server, timeline and copy of the data on which the tables last played.
    database text,
    -- Why no table may play until `jiule recover` is run.
    halted text
);

INSERT INTO jiule_table.installation DEFAULT VALUES;
