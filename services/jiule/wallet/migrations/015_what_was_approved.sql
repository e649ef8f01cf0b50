-- `amount` is what moved, once it is approved. `asked_amount` is then what was shown, if that differs.
ALTER TABLE jiule_wallet.approvals ADD asked_amount bigint, ADD sweep_up_to bigint;

ALTER TABLE jiule_wallet.approvals DISABLE TRIGGER decided_once;

UPDATE jiule_wallet.approvals SET asked_amount = approvals.amount, amount = made.amount
FROM jiule_wallet.orders AS made
WHERE (made.key, made.operator, part) = (approvals.key, approvals.operator, 0)
  AND state = 'approved' AND made.amount <> approvals.amount;

-- What it has swept, and if it is not over, all that its player owns or could still win.
UPDATE jiule_wallet.approvals SET sweep_up_to = least(9007199254740991, greatest(0,
    coalesce(asked_amount, amount)
    - coalesce((SELECT sum(amount) FROM jiule_wallet.orders
                WHERE (key, operator) = (approvals.key, approvals.operator)), 0)
    + coalesce((SELECT balance + held FROM jiule_wallet.accounts
                WHERE id = approvals.player_id AND (approvals.state = 'waiting' OR EXISTS (
                    SELECT FROM jiule_wallet.sweeps
                    WHERE (key, operator, state) = (approvals.key, approvals.operator, 'waiting')))),
               0)))
WHERE sweep;

ALTER TABLE jiule_wallet.approvals ENABLE TRIGGER decided_once;
