-- The wallet keeps each transfer's reason, so the log is no longer searched for it.
DROP INDEX jiule_gateway.transfers_by_key;
