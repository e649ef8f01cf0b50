-- It is given only if the pack has all its lines, and each says when it was booked. A day's ledger
-- cannot be read from any other pack.
ALTER TABLE jiule_wallet.packs ADD first_booked_at_ms bigint;

CREATE INDEX packs_by_beginning ON jiule_wallet.packs (first_position);
CREATE INDEX undated_packs ON jiule_wallet.packs (last_booked_at_ms) WHERE first_booked_at_ms IS NULL;
