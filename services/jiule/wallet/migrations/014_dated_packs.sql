-- Whether each line says when it was booked. Only then can a day's ledger be read from the pack.
ALTER TABLE jiule_wallet.packs ADD dated boolean NOT NULL DEFAULT false;
