-- Holds each table at one step of a round, by failing the writes that would take it further.
-- At a table that is held `early`, the step's call fails too. At the others it is made, and only
-- its answer is lost.
CREATE SCHEMA holds;

CREATE TABLE holds.tables (id text, step text, early boolean, needs_bets boolean, after_round bigint);

CREATE VIEW holds.held AS
    SELECT id, step, early, number
    FROM holds.tables JOIN jiule_table.tables AS stored USING (id),
         LATERAL (SELECT (state::jsonb #>> '{round,number}')::bigint AS number) AS round
    WHERE number > after_round
      -- Seating and deciding are not stored as steps. Release 0.1.0 has no `decided`.
      AND step = CASE WHEN state::jsonb #>> '{bank,seating}' IS NOT NULL THEN 'seat'
                      WHEN state::jsonb -> 'round' @> '{"step": "settle", "decided": false}'
                      THEN 'decide'
                      ELSE state::jsonb #>> '{round,step}' END
      AND (NOT needs_bets OR EXISTS (SELECT FROM jiule_wallet.rounds
                                     WHERE table_id = stored.id AND round = number AND bet_count > 0));

CREATE FUNCTION holds.fail() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    IF EXISTS (SELECT FROM holds.held
               WHERE id = to_jsonb(NEW) ->> 'id' OR (early AND id = to_jsonb(NEW) ->> 'table_id')) THEN
        RAISE serialization_failure;
    END IF;
    RETURN NEW;
END $$;
