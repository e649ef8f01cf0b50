-- Every archive packs what it takes.
DROP TRIGGER unpacked ON jiule_wallet.checkpoints;
DROP FUNCTION jiule_wallet.note_unpacked;
DROP VIEW jiule_wallet.unpacked;


-- OPERATORS' TRANSFERS

-- Release 0.1.0 had one set of keys for all credentials, so a transfer that it made is `shared`:
-- any credential that sends it again is repeating it.
ALTER TABLE jiule_wallet.orders ADD shared boolean NOT NULL DEFAULT false;

INSERT INTO jiule_wallet.orders
SELECT 'operator:' || key, key, operator, 0, player_id, amount, took_all, created_at_ms, true
FROM jiule_wallet.operator_transfers AS old
WHERE NOT EXISTS (SELECT FROM jiule_wallet.orders WHERE ledger_key = 'operator:' || old.key);

DROP TABLE jiule_wallet.operator_transfers;

-- It knew no approvals. Beside release 0.2.0, it may have made a transfer that still waits for one,
-- or have used that key for another.
UPDATE jiule_wallet.approvals AS asked
SET state = 'approved', decided_by = 'release 0.1.0', decided_at_ms = made.created_at_ms,
    amount = made.amount, asked_amount = nullif(asked.amount, made.amount)
FROM jiule_wallet.orders AS made
WHERE state = 'waiting' AND shared AND NOT sweep
  AND (made.key, made.player_id, took_all) = (asked.key, asked.player_id, take_all)
  AND (take_all OR made.amount = asked.amount);

UPDATE jiule_wallet.approvals AS asked
SET state = 'rejected', decided_by = 'release 0.1.0', decided_at_ms = made.created_at_ms
FROM jiule_wallet.orders AS made
WHERE state = 'waiting' AND shared AND (made.key, made.operator) = (asked.key, asked.operator);

-- Why an operator asked for a transfer. It goes for its approval and its sweep too. It is apart
-- from them because it is staff's private text, which the audit's role may not read.
CREATE TABLE jiule_wallet.reasons (
    key text COLLATE "C" NOT NULL,
    operator text COLLATE "C" NOT NULL,
    reason text NOT NULL,
    PRIMARY KEY (key, operator)
);

DO $$ BEGIN
    IF to_regrole('jiule_audit') IS NOT NULL THEN
        REVOKE ALL ON jiule_wallet.reasons FROM jiule_audit;
    END IF;
END $$;

-- Earlier releases kept them only in the log of operators' actions, which this role cannot read.
-- This has a row until the office has handed them over.
CREATE TABLE jiule_wallet.reasons_owed (only_row boolean PRIMARY KEY CHECK (only_row));

INSERT INTO jiule_wallet.reasons_owed
SELECT true WHERE EXISTS (SELECT FROM jiule_wallet.orders)
               OR EXISTS (SELECT FROM jiule_wallet.approvals);
