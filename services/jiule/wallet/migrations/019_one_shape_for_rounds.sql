DROP VIEW jiule_wallet.seats;


-- A REFUSAL IS STORED UNDER ITS TRUE REASON

ALTER TABLE jiule_wallet.bets DISABLE TRIGGER immutable;
UPDATE jiule_wallet.bets SET refusal = later_refusal WHERE later_refusal IS NOT NULL;
ALTER TABLE jiule_wallet.bets ENABLE TRIGGER immutable, DROP later_refusal;

UPDATE jiule_wallet.early_refusals SET refusal = later_refusal WHERE later_refusal IS NOT NULL;
ALTER TABLE jiule_wallet.early_refusals DROP later_refusal;


-- A ROUND'S SETTINGS ARE ALL IN `room`

DROP TRIGGER fixed_terms ON jiule_wallet.rounds;

-- Release 0.1.0 kept only these of them.
UPDATE jiule_wallet.rounds
SET room = jsonb_build_object('id', '', 'name', '', 'chips', '[]'::jsonb, 'minimum_bet', minimum_bet,
                              'player_limit', player_limit, 'area_limit', area_limit)
WHERE room IS NULL;

ALTER TABLE jiule_wallet.rounds
    ALTER room SET NOT NULL, DROP minimum_bet, DROP player_limit, DROP area_limit;

CREATE TRIGGER fixed_terms AFTER UPDATE ON jiule_wallet.rounds FOR EACH ROW
    WHEN ((OLD.table_id, OLD.round, OLD.banker_id, OLD.frozen, OLD.closes_at_ms, OLD.room)
          IS DISTINCT FROM
          (NEW.table_id, NEW.round, NEW.banker_id, NEW.frozen, NEW.closes_at_ms, NEW.room))
    EXECUTE FUNCTION jiule_wallet.refuse('the terms of a round are never changed');

-- Each bettor's and banker's part in some settled rounds. `doors` has a bit for each door that the
-- stakes depend on. Of a round that release 0.1.0 archived only the sums are known, so all its
-- bettors are one row, with no id.
CREATE OR REPLACE FUNCTION jiule_wallet.parts_in(round_ids bigint[]) RETURNS TABLE (
    round_id bigint, table_id text, round bigint, banker_id text, player_limit bigint,
    player_id text, staked numeric, doors integer, won numeric, net numeric
) LANGUAGE sql STABLE AS $$
    SELECT id, table_id, round, banker_id, (room ->> 'player_limit')::bigint, part.*
    FROM jiule_wallet.rounds, LATERAL (
        SELECT player_id, staked, doors, won, CASE WHEN ran_away THEN -staked ELSE won END
        FROM jiule_wallet.stakes, LATERAL (SELECT
            (shun + tian + dao + bridge + shun_corner + dao_corner)::numeric AS staked,
            (shun + bridge + shun_corner > 0)::integer + 2 * (tian + shun_corner + dao_corner > 0)::integer
                + 4 * (dao + bridge + dao_corner > 0)::integer AS doors,
            (shun * results[1] + tian * results[2] + dao * results[3] + bridge * results[4]
                + shun_corner * results[5] + dao_corner * results[6])::numeric AS won) AS sums
        WHERE stakes.round_id = rounds.id AND staked > 0
        UNION ALL SELECT banker_id, 0, 0, 0, banker_net WHERE banker_id IS NOT NULL
        UNION ALL SELECT NULL, (SELECT sum(one) FROM unnest(totals) AS one), 0, -banker_net,
                         -banker_net - forfeited WHERE archived AND bet_count > 0
        OFFSET 0) AS part
    WHERE id = ANY (round_ids) AND state = 'settled'
$$;


-- "DECIDED" IS A STATE

DROP TRIGGER only_forward ON jiule_wallet.rounds;
DROP TRIGGER decided_once ON jiule_wallet.rounds;

-- Every row that met the old check meets this one, so none need be read.
ALTER TABLE jiule_wallet.rounds DROP CONSTRAINT rounds_state_check,
    ADD CONSTRAINT known_state
        CHECK (state IN ('open', 'shut', 'decided', 'settled', 'returned')) NOT VALID;

UPDATE jiule_wallet.rounds SET state = 'decided' WHERE settled_at_ms IS NULL AND results IS NOT NULL;

-- Retiring a table ends its round as returned, unless the round is decided.
CREATE TRIGGER only_forward AFTER UPDATE ON jiule_wallet.rounds FOR EACH ROW
    WHEN ((OLD.state <> NEW.state AND (OLD.state, NEW.state) NOT IN
               (('open', 'shut'), ('shut', 'decided'), ('decided', 'settled'),
                ('open', 'returned'), ('shut', 'returned')))
          OR (NEW.state IN ('settled', 'returned')) <> (NEW.settled_at_ms IS NOT NULL)
          OR (OLD.archived AND NOT NEW.archived)
          OR (NEW.archived AND NEW.settled_at_ms IS NULL))
    EXECUTE FUNCTION jiule_wallet.refuse('a round only goes forward, a step at a time');

CREATE TRIGGER decided_once AFTER UPDATE ON jiule_wallet.rounds FOR EACH ROW
    WHEN ((OLD.results IS NOT NULL AND OLD.results IS DISTINCT FROM NEW.results)
          OR (NEW.state IN ('decided', 'settled')) <> (NEW.results IS NOT NULL))
    EXECUTE FUNCTION jiule_wallet.refuse('a round gets its results once, as it is decided');

-- Guards `stakes.ran_away`, whoever writes it. A batch that meets this error is judged again.
CREATE OR REPLACE FUNCTION jiule_wallet.round_must_be_undecided() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT state FROM jiule_wallet.rounds WHERE id = NEW.round_id) IN ('decided', 'settled') THEN
        RAISE serialization_failure USING MESSAGE = 'nobody runs away from a decided round';
    END IF;
    RETURN NULL;
END $$;
