-- The days up to `other_zone_until` were counted, wholly or in part, in another zone.
ALTER TABLE jiule_wallet.tally ADD time_zone text, ADD other_zone_until integer;

UPDATE jiule_wallet.tally SET time_zone = CASE utc_offset_minutes WHEN 480 THEN 'Asia/Shanghai'
    ELSE CASE WHEN utc_offset_minutes < 0 THEN 'UTC-' ELSE 'UTC+' END
         || to_char(abs(utc_offset_minutes) / 15 * interval '15 minutes', 'HH24:MI') END;

ALTER TABLE jiule_wallet.tally DROP utc_offset_minutes, ALTER time_zone SET NOT NULL;

-- When each coming day begins. The wallet writes them as it starts, so that no payment depends on
-- PostgreSQL knowing the zone.
CREATE TABLE jiule_wallet.midnights (at_ms bigint PRIMARY KEY);

CREATE FUNCTION jiule_wallet.midnight_after(moment_ms bigint) RETURNS bigint LANGUAGE sql STABLE
    RETURN coalesce((SELECT min(at_ms) FROM jiule_wallet.midnights WHERE at_ms > moment_ms),
                    moment_ms + 86400000);

-- A day that has begun ends when it was going to, even if the zone is changed.
ALTER TABLE jiule_wallet.limits ALTER day TYPE bigint
    USING (day + 1) * 86400000::bigint - 60000 * utc_offset_minutes;
ALTER TABLE jiule_wallet.limits RENAME day TO day_ends_at_ms;
ALTER TABLE jiule_wallet.limits DROP utc_offset_minutes;

CREATE OR REPLACE FUNCTION jiule_wallet.add_to_days_net() RETURNS trigger LANGUAGE plpgsql
SET jit = off SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    UPDATE jiule_wallet.limits SET
        day_ends_at_ms = CASE WHEN paid.at_ms < day_ends_at_ms THEN day_ends_at_ms
                              ELSE jiule_wallet.midnight_after(paid.at_ms) END,
        day_net = paid.amount + CASE WHEN paid.at_ms < day_ends_at_ms THEN day_net ELSE 0 END
    FROM (SELECT account_id, sum(amount) AS amount, max(created_at_ms) AS at_ms
          FROM added,
          LATERAL (SELECT * FROM jiule_wallet.limits WHERE player_id = account_id LIMIT 1) AS own,
          LATERAL (SELECT * FROM jiule_wallet.transfers
                   WHERE id = transfer_id AND own.player_id IS NOT NULL LIMIT 1) AS transfer
          WHERE kind = 'settlement' GROUP BY 1) AS paid
    WHERE player_id = account_id;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION jiule_wallet.read_limits(player_ids text[]) RETURNS text
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT json_object_agg(player_id, json_build_array(
                       day_ends_at_ms, day_net, loss_limit, next_from_ms, next_loss_limit,
                       break_until_ms, reminder_minutes))
            FROM jiule_wallet.limits WHERE player_id = ANY (player_ids));
END $$;

DROP FUNCTION jiule_wallet.day_of;
