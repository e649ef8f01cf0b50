-- Raises the message that its trigger gives it.
CREATE FUNCTION jiule_wallet.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = TG_ARGV[0];
END $$;

-- A round only goes forward: open, shut, settled. Retiring its table ends it as returned.
CREATE TRIGGER fixed_terms AFTER UPDATE ON jiule_wallet.rounds FOR EACH ROW
    WHEN ((OLD.table_id, OLD.round, OLD.banker_id, OLD.frozen, OLD.closes_at_ms, OLD.room,
           OLD.minimum_bet, OLD.player_limit, OLD.area_limit) IS DISTINCT FROM
          (NEW.table_id, NEW.round, NEW.banker_id, NEW.frozen, NEW.closes_at_ms, NEW.room,
           NEW.minimum_bet, NEW.player_limit, NEW.area_limit))
    EXECUTE FUNCTION jiule_wallet.refuse('the terms of a round are never changed');

CREATE TRIGGER only_forward AFTER UPDATE ON jiule_wallet.rounds FOR EACH ROW
    WHEN ((OLD.state <> NEW.state AND (OLD.state, NEW.state) NOT IN
               (('open', 'shut'), ('shut', 'settled'), ('open', 'returned'), ('shut', 'returned')))
          OR (NEW.state IN ('open', 'shut')) <> (NEW.settled_at_ms IS NULL)
          OR (OLD.archived AND NOT NEW.archived)
          OR (NEW.archived AND NEW.settled_at_ms IS NULL))
    EXECUTE FUNCTION jiule_wallet.refuse('a round only goes forward, a step at a time');

CREATE TRIGGER fixed_bets AFTER UPDATE ON jiule_wallet.rounds FOR EACH ROW
    WHEN (NEW.bet_count < OLD.bet_count
          OR (OLD.state <> 'open' AND (OLD.bet_count, OLD.totals) <> (NEW.bet_count, NEW.totals)))
    EXECUTE FUNCTION jiule_wallet.refuse('bets are only added, and only to an open round');

CREATE TRIGGER fixed_results AFTER UPDATE ON jiule_wallet.rounds FOR EACH ROW
    WHEN (OLD.settled_at_ms IS NOT NULL AND
          (OLD.results, OLD.banker_net, OLD.forfeited, OLD.winner_ids, OLD.winner_nets,
           OLD.settled_at_ms) IS DISTINCT FROM
          (NEW.results, NEW.banker_net, NEW.forfeited, NEW.winner_ids, NEW.winner_nets,
           NEW.settled_at_ms))
    EXECUTE FUNCTION jiule_wallet.refuse('the results of a round are never changed');

CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_wallet.rounds
    EXECUTE FUNCTION jiule_wallet.refuse('rounds are never deleted');

CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_wallet.accounts
    EXECUTE FUNCTION jiule_wallet.refuse('accounts are never deleted');

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_wallet.operator_transfers
    EXECUTE FUNCTION jiule_wallet.refuse('transfers are never changed');

CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_wallet.feed
    EXECUTE FUNCTION jiule_wallet.refuse('the feed is never changed');

CREATE TRIGGER numbered_once AFTER UPDATE ON jiule_wallet.feed FOR EACH ROW
    WHEN (OLD.position IS NOT NULL OR OLD.transfer_id <> NEW.transfer_id)
    EXECUTE FUNCTION jiule_wallet.refuse('the feed is never changed');

-- A foreign key would do this for each row, and a large settlement has many.
CREATE OR REPLACE FUNCTION jiule_wallet.entries_must_balance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY transfer_id HAVING sum(amount) <> 0
                   OR NOT EXISTS (SELECT FROM jiule_wallet.transfers WHERE id = transfer_id)) THEN
        RAISE check_violation USING MESSAGE = 'entries must belong to a transfer, and sum to zero';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER retired_for_ever AFTER UPDATE ON jiule_wallet.banks FOR EACH ROW
    WHEN (OLD.retired AND NOT NEW.retired)
    EXECUTE FUNCTION jiule_wallet.refuse('a table is retired for ever');

CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_wallet.banks
    EXECUTE FUNCTION jiule_wallet.refuse('banks are never deleted');

CREATE TRIGGER only_by_archiving BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE
    ON jiule_wallet.checkpoints
    WHEN (current_setting('jiule.archiving', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION jiule_wallet.refuse('only archiving changes a checkpoint');

-- By the end of a transaction, each balance must have changed by the sum of its new entries.
--
-- Checking that for each row would slow a large settlement badly. Instead, each statement adds to a
-- checksum: every amount times a 64-bit hash of its account, with one sign for balances and the
-- other for entries. The checksum must be back at zero at the commit. No row here is ever committed.
CREATE TABLE jiule_wallet.checksums (
    transaction_id xid8 PRIMARY KEY DEFAULT pg_current_xact_id(),
    checksum numeric NOT NULL
);

CREATE FUNCTION jiule_wallet.add_to_checksum() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    change numeric;
BEGIN
    IF TG_TABLE_NAME = 'entries' THEN
        change := (SELECT -sum(hashtextextended(account_id, 0)::numeric * amount) FROM new_rows
                   WHERE account_id NOT IN ('mint', 'forfeits'));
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

CREATE TRIGGER checksum_of_opened AFTER INSERT ON jiule_wallet.accounts
    REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION jiule_wallet.add_to_checksum();
CREATE TRIGGER checksum_of_changed AFTER UPDATE ON jiule_wallet.accounts
    REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
    EXECUTE FUNCTION jiule_wallet.add_to_checksum();
CREATE TRIGGER checksum_of_added AFTER INSERT ON jiule_wallet.entries
    REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION jiule_wallet.add_to_checksum();

CREATE FUNCTION jiule_wallet.balances_must_follow_entries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    left_over numeric;
BEGIN
    DELETE FROM jiule_wallet.checksums WHERE transaction_id = NEW.transaction_id
        RETURNING checksum INTO left_over;
    IF left_over <> 0 THEN
        RAISE check_violation USING MESSAGE = 'a balance changes only by the sum of its new entries';
    END IF;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER at_the_commit AFTER INSERT ON jiule_wallet.checksums
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
    EXECUTE FUNCTION jiule_wallet.balances_must_follow_entries();
