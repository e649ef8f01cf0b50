-- A batch of bets is read with one call and written with another, and holds no lock in between.
-- These are functions so that each is one round trip, and keeps its plans. The statistics never know
-- the newest round, so the settings and each LIMIT 1 keep every lookup an index probe.

-- All that a batch is judged by, from one snapshot. `round_row` is null until the round is open.
CREATE OR REPLACE FUNCTION jiule_wallet.read_batch(
    of_table text, of_round bigint, player_ids text[], bettor_ids text[], bet_ids bytea[],
    OUT round_row text, OUT now_ms bigint, OUT players bigint[], OUT verdicts text
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    this_id bigint;
    seen_before text[];
BEGIN
    SELECT id, to_jsonb(rounds) || jsonb_build_object('room', room::text) INTO this_id, round_row
    FROM jiule_wallet.rounds WHERE table_id = of_table AND round = of_round;
    now_ms := jiule_wallet.now_ms();

    SELECT array_agg(ARRAY[
               number, row_version, balance, held, version, coalesce(refusals, 0),
               (ran_away IS TRUE)::integer,
               (id IN (SELECT banker_id FROM jiule_wallet.banks WHERE banks.ran_away) IS TRUE)::integer,
               -- Whether a decided round has yet to pay them. Most have no coins in another round.
               CASE WHEN held = coalesce(shun + tian + dao + bridge + shun_corner + dao_corner, 0)
                    THEN 0
                    ELSE EXISTS (
                        SELECT FROM jiule_wallet.parts
                        WHERE parts.player_id = asked.id AND paid_at_ms IS NULL
                          AND parts.round_id = ANY (array(
                              SELECT id FROM jiule_wallet.rounds
                              WHERE settled_at_ms IS NULL AND state = 'decided'))
                        OFFSET 0)::integer END,
               coalesce(shun, 0), coalesce(tian, 0), coalesce(dao, 0), coalesce(bridge, 0),
               coalesce(shun_corner, 0), coalesce(dao_corner, 0)]),
           array_agg(id) FILTER (WHERE refusals IS NOT NULL)
    INTO players, seen_before
    FROM unnest(player_ids) WITH ORDINALITY AS asked (id, number)
    CROSS JOIN LATERAL (SELECT xmin::text::bigint AS row_version, balance, held, version
                        FROM jiule_wallet.accounts WHERE id = asked.id LIMIT 1) AS account
    LEFT JOIN LATERAL (SELECT * FROM jiule_wallet.stakes
                       WHERE round_id = this_id AND player_id = asked.id LIMIT 1) AS own ON true;

    IF seen_before IS NOT NULL THEN
        SELECT json_agg(json_build_array(number, area, amount, refusal)) INTO verdicts
        FROM unnest(bettor_ids, bet_ids) WITH ORDINALITY AS asked (player_id, bet_id, number),
        LATERAL (SELECT * FROM jiule_wallet.bets
                 WHERE round_id = this_id AND player_id = asked.player_id AND bet_id = asked.bet_id
                 LIMIT 1) AS stored
        WHERE asked.player_id IN (SELECT unnest(seen_before)) IS TRUE;
    END IF;
END $$;

DROP FUNCTION jiule_wallet.write_batch;

-- A batch's bets are stored before it has its turn at the round, and so before their positions are
-- known. Each has its place in a run, and the run has the position. Run 0 begins at position 0.
CREATE SEQUENCE jiule_wallet.run_numbers;
ALTER TABLE jiule_wallet.bets RENAME position TO place;
ALTER TABLE jiule_wallet.bets ADD run bigint NOT NULL DEFAULT 0;
ALTER TABLE jiule_wallet.runs ADD run bigint NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX runs_by_number ON jiule_wallet.runs (round_id, run) WHERE run <> 0;

-- A refused bet has no position.
CREATE VIEW jiule_wallet.judged_bets AS
    SELECT round_id, player_id, bet_id, area, amount,
           place + CASE WHEN run = 0 THEN 0 ELSE (
               SELECT first_position FROM jiule_wallet.runs
               WHERE (round_id, run) = (bets.round_id, bets.run) AND run <> 0) END AS position,
           refusal, judged_at_ms
    FROM jiule_wallet.bets;

CREATE VIEW jiule_wallet.accepted_bets AS
    SELECT * FROM jiule_wallet.judged_bets WHERE refusal IS NULL;

-- Stores a batch's new verdicts and who ran away, and returns the round's totals afterwards.
--
-- A player is busy if their account is locked, or has been written since it was read. Nothing of
-- theirs is stored. If the round no longer allows what was judged, the error is
-- serialization_failure. If nobody is left, or somebody is busy in a batch that is
-- `all_or_nothing`, nothing is stored and `new_count` is null.
--
-- Retiring a table locks its round, and then waits for the accounts. The lock timeout is shorter
-- than PostgreSQL's wait for a deadlock, so that the batch gives way.
CREATE FUNCTION jiule_wallet.write_batch(
    this_id bigint, judged_as text, all_or_nothing boolean,
    player_ids text[], row_versions xid[], runner_ids text[],
    bettor_ids text[], bet_ids bytea[], areas smallint[], amounts bigint[], reasons text[],
    OUT busy_ids text[], OUT new_count bigint, OUT new_totals bigint[]
) LANGUAGE plpgsql SET lock_timeout = '500ms'
SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    accepted bigint;
    this_run bigint;
    added bigint[];
    packed bytea;
    bank_table text;
    banker text;
BEGIN
    -- There is no BEGIN to set these. An acknowledged bet is durable whatever the server's default.
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    IF current_setting('transaction_timeout', true) = '0' THEN
        PERFORM set_config('transaction_timeout', '3s', true);
    END IF;

    busy_ids := array(
        SELECT id FROM unnest(player_ids, row_versions) AS asked (id, row_version)
        WHERE row_version IS DISTINCT FROM (SELECT xmin FROM jiule_wallet.accounts
                                            WHERE id = asked.id FOR NO KEY UPDATE SKIP LOCKED));
    IF busy_ids <> '{}' AND (all_or_nothing OR cardinality(busy_ids) = cardinality(player_ids)) THEN
        RETURN;
    END IF;

    -- Whoever gets a verdict has their account written, which tells a rival batch that it is stale.
    WITH judged AS (
        SELECT * FROM unnest(bettor_ids, bet_ids, areas, amounts, reasons)
                      WITH ORDINALITY AS one (player_id, bet_id, area, amount, reason, number)
        WHERE player_id NOT IN (SELECT unnest(busy_ids))),
    sums AS (
        SELECT player_id, count(*) - count(reason) AS bets, count(reason) AS refusals,
               coalesce(sum(amount) FILTER (WHERE reason IS NULL AND area = 1), 0)::bigint AS a1,
               coalesce(sum(amount) FILTER (WHERE reason IS NULL AND area = 2), 0)::bigint AS a2,
               coalesce(sum(amount) FILTER (WHERE reason IS NULL AND area = 3), 0)::bigint AS a3,
               coalesce(sum(amount) FILTER (WHERE reason IS NULL AND area = 4), 0)::bigint AS a4,
               coalesce(sum(amount) FILTER (WHERE reason IS NULL AND area = 5), 0)::bigint AS a5,
               coalesce(sum(amount) FILTER (WHERE reason IS NULL AND area = 6), 0)::bigint AS a6
        FROM judged GROUP BY player_id),
    holds AS (
        UPDATE jiule_wallet.accounts
        SET held = held + a1 + a2 + a3 + a4 + a5 + a6, version = version + bets
        FROM sums WHERE id = player_id),
    staked AS (
        INSERT INTO jiule_wallet.stakes AS own (round_id, player_id, refusals,
                                                shun, tian, dao, bridge, shun_corner, dao_corner)
        SELECT this_id, player_id, refusals, a1, a2, a3, a4, a5, a6 FROM sums
        ON CONFLICT (round_id, player_id) DO UPDATE
        SET refusals = own.refusals + excluded.refusals,
            shun = own.shun + excluded.shun, tian = own.tian + excluded.tian,
            dao = own.dao + excluded.dao, bridge = own.bridge + excluded.bridge,
            shun_corner = own.shun_corner + excluded.shun_corner,
            dao_corner = own.dao_corner + excluded.dao_corner)
    SELECT coalesce(sum(bets), 0),
           ARRAY[coalesce(sum(a1), 0), coalesce(sum(a2), 0), coalesce(sum(a3), 0),
                 coalesce(sum(a4), 0), coalesce(sum(a5), 0), coalesce(sum(a6), 0)],
           (SELECT string_agg(bet_id || int2send(area) || int8send(amount), '' ORDER BY number)
            FROM judged WHERE reason IS NULL)
    INTO accepted, added, packed FROM sums;

    IF runner_ids <> '{}' THEN
        runner_ids := array(SELECT unnest(runner_ids) EXCEPT SELECT unnest(busy_ids));
        UPDATE jiule_wallet.accounts SET held = held WHERE id = ANY (runner_ids);
        UPDATE jiule_wallet.stakes SET ran_away = true
        WHERE round_id = this_id AND player_id = ANY (runner_ids);
    END IF;

    -- It is drawn under the accounts' locks, so one player's runs are numbered in their order.
    this_run := nextval('jiule_wallet.run_numbers');
    INSERT INTO jiule_wallet.bets (round_id, player_id, bet_id, area, amount, refusal, judged_at_ms,
                                   run, place)
    SELECT this_id, player_id, bet_id, area, amount, reason, (SELECT jiule_wallet.now_ms()), this_run,
           CASE WHEN reason IS NULL THEN count(*) FILTER (WHERE reason IS NULL)
                                         OVER (ORDER BY number ROWS UNBOUNDED PRECEDING) - 1 END
    FROM unnest(bettor_ids, bet_ids, areas, amounts, reasons)
         WITH ORDINALITY AS one (player_id, bet_id, area, amount, reason, number)
    WHERE player_id NOT IN (SELECT unnest(busy_ids));

    -- The one step at which a table's batches take turns. It writes even for a repeat, so that the
    -- commit waits for a synchronous standby. A batch that found the time up shuts the round for
    -- good, so that a clock that steps back cannot undo a refusal.
    UPDATE jiule_wallet.rounds
    SET bet_count = bet_count + accepted,
        totals = ARRAY[totals[1] + added[1], totals[2] + added[2], totals[3] + added[3],
                       totals[4] + added[4], totals[5] + added[5], totals[6] + added[6]],
        state = CASE WHEN state = 'open' AND judged_as <> 'open' THEN 'shut' ELSE state END
    WHERE id = this_id
      AND CASE judged_as WHEN 'open' THEN state = 'open'
                         WHEN 'shut' THEN state IN ('open', 'shut')
                         ELSE true END
      AND (SELECT sum(so_far + more) <= frozen
                  AND (max(so_far + more) <= (room ->> 'area_limit')::bigint) IS NOT FALSE
           FROM unnest(totals, added) AS area (so_far, more))
    RETURNING bet_count, totals, table_id, banker_id INTO new_count, new_totals, bank_table, banker;
    IF NOT FOUND THEN
        RAISE serialization_failure USING MESSAGE = 'the round has changed since it was read';
    END IF;

    IF accepted > 0 THEN
        INSERT INTO jiule_wallet.runs VALUES (this_id, new_count - accepted, packed, this_run);
    END IF;
    IF banker = ANY (runner_ids) THEN
        UPDATE jiule_wallet.banks SET ran_away = true
        WHERE table_id = bank_table AND banker_id = banker;
    END IF;
END $$;

-- OFFSET 0 keeps this an index probe. A plan that was made for a new ledger would read all of it.
CREATE OR REPLACE FUNCTION jiule_wallet.entries_must_balance() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY transfer_id
               HAVING sum(amount) <> 0 OR NOT EXISTS (SELECT FROM jiule_wallet.transfers
                                                      WHERE id = transfer_id OFFSET 0)) THEN
        RAISE check_violation USING MESSAGE = 'entries must belong to a transfer, and sum to zero';
    END IF;
    RETURN NULL;
END $$;
