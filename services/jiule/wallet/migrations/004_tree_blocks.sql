-- Inner nodes of a large round's Merkle tree: the root of each full block of 1,024 accepted bets.
-- They only save time. Any that are missing are worked out from the bets.
CREATE TABLE jiule_wallet.tree_blocks (
    round_id bigint NOT NULL,
    block integer NOT NULL,
    root bytea NOT NULL,
    PRIMARY KEY (round_id, block)
);

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON jiule_wallet.tree_blocks
    FOR EACH STATEMENT EXECUTE FUNCTION jiule_wallet.never_change();
