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
