-- What the scheduled audit last found, for the console. It is all that the audit's role may write.
CREATE TABLE jiule_wallet.last_audit (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    finished_at_ms bigint,
    next_at_ms bigint,
    faults bigint
);

INSERT INTO jiule_wallet.last_audit DEFAULT VALUES;

DO $$ BEGIN
    IF to_regrole('jiule_audit') IS NOT NULL THEN
        GRANT UPDATE ON jiule_wallet.last_audit TO jiule_audit;
    END IF;
END $$;

CREATE INDEX orders_by_time ON jiule_wallet.orders (created_at_ms);
CREATE INDEX orders_by_operator ON jiule_wallet.orders (operator, created_at_ms);
CREATE INDEX operator_transfers_by_time ON jiule_wallet.operator_transfers (created_at_ms);
CREATE INDEX orders_by_player ON jiule_wallet.orders (player_id, created_at_ms);
CREATE INDEX operator_transfers_by_player ON jiule_wallet.operator_transfers (player_id);
CREATE INDEX transfers_outside_rounds ON jiule_wallet.transfers (created_at_ms) INCLUDE (id)
    WHERE round_id IS NULL;
