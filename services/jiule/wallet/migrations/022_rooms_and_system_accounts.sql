-- A table's id is its room's, perhaps followed by its number and its era: `hall-1.2.rtqr1c0`.
CREATE FUNCTION jiule_wallet.room_of(table_id text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN split_part(table_id, '.', 1);

-- Those of `rules/accounts.py`.
CREATE FUNCTION jiule_wallet.system_accounts() RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN ARRAY['mint', 'forfeits', 'clearing'];

CREATE OR REPLACE FUNCTION jiule_wallet.add_to_checksum() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    change numeric;
BEGIN
    IF TG_TABLE_NAME = 'entries' THEN
        change := (SELECT -sum(hashtextextended(account_id, 0)::numeric * amount) FROM new_rows
                   WHERE account_id <> ALL (jiule_wallet.system_accounts()));
    ELSE
        change := (SELECT sum(hashtextextended(id, 0)::numeric * balance) FROM new_rows);
    END IF;
    IF TG_OP = 'UPDATE' THEN
        change := change - (SELECT sum(hashtextextended(id, 0)::numeric * balance) FROM old_rows);
    END IF;
    IF change <> 0 THEN
        INSERT INTO jiule_wallet.checksums (checksum) VALUES (change)
            ON CONFLICT (transaction_id) DO UPDATE SET checksum = checksums.checksum + change;
    END IF;
    RETURN NULL;
END $$;
