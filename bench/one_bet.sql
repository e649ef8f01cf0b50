-- The baseline: one transaction and one round trip for each bet, under the wallet's own limits,
-- into copies of the wallet's own tables.
CREATE SCHEMA baseline;
CREATE TABLE baseline.accounts (LIKE jiule_wallet.accounts INCLUDING ALL) WITH (fillfactor = 50);
CREATE TABLE baseline.bets (LIKE jiule_wallet.bets INCLUDING ALL);
CREATE TABLE baseline.stakes (LIKE jiule_wallet.stakes INCLUDING ALL) WITH (fillfactor = 70);
CREATE TABLE baseline.round AS
    SELECT 0::bigint AS bet_count, 0::bigint AS total, 1e15::bigint AS frozen, now() + '1 day' AS closes_at;
INSERT INTO baseline.accounts SELECT * FROM jiule_wallet.accounts;
ANALYZE baseline.accounts;

CREATE FUNCTION baseline.bet(number integer, amount bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    player text := 'p_' || lpad(to_hex(number), 24, '0');
    staked bigint;
    place bigint;
BEGIN
    UPDATE baseline.accounts SET held = held + amount, version = version + 1
        WHERE id = player AND balance - held >= amount;
    ASSERT FOUND;
    INSERT INTO baseline.stakes AS own (round_id, player_id, shun) VALUES (1, player, amount)
        ON CONFLICT (round_id, player_id) DO UPDATE SET shun = own.shun + amount
        RETURNING shun INTO staked;
    ASSERT staked <= 5000000;
    -- The round's row comes last, so that it is locked for as short a time as can be.
    UPDATE baseline.round SET bet_count = bet_count + 1, total = total + amount
        WHERE total + amount <= frozen AND clock_timestamp() < closes_at RETURNING bet_count INTO place;
    INSERT INTO baseline.bets VALUES (1, player, uuid_send(gen_random_uuid()), 1, amount, place);
END $$;
