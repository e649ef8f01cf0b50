-- The office counts the running totals and the leaderboards, on which no coin depends. It can write
-- nothing else in this schema.
DO $$ BEGIN
    IF to_regrole('jiule_office') IS NOT NULL THEN
        GRANT INSERT, UPDATE, DELETE
            ON jiule_wallet.tally, jiule_wallet.tallied_rounds, jiule_wallet.visits,
               jiule_wallet.daily_play, jiule_wallet.daily_coins, jiule_wallet.weekly_stakes,
               jiule_wallet.pairs, jiule_wallet.standings, jiule_wallet.counted_rounds
            TO jiule_office;
    END IF;
END $$;
