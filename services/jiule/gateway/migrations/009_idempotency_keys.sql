-- For an action that came with an Idempotency-Key: hashes of the key and of the request.
-- The answer is encrypted, since it may hold a token, and is kept for a day.
ALTER TABLE jiule_gateway.operator_actions
    ADD key_sha256 bytea, ADD request_hmac bytea, ADD sealed_answer bytea;

CREATE INDEX actions_by_key ON jiule_gateway.operator_actions (key_sha256)
    WHERE key_sha256 IS NOT NULL;
CREATE INDEX sealed_answers_by_time ON jiule_gateway.operator_actions (created_at)
    WHERE sealed_answer IS NOT NULL;
