-- The results that were archived within two days of being paid, by the quarter of an hour. A player's
-- first loss limit starts from the day's result, which may include them.
CREATE TABLE jiule_wallet.archived_lately (
    account_id text COLLATE "C" NOT NULL,
    paid_at_ms bigint NOT NULL,
    amount numeric NOT NULL
);

CREATE INDEX archived_lately_by_account ON jiule_wallet.archived_lately (account_id);
