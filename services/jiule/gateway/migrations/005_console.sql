-- Of a refusal: its code and values, as JSON, so that the console can word it in any language.
ALTER TABLE jiule_gateway.operator_actions ADD problem text;

-- Who was online in the last hour. All gateways count at the same moments, and add up here.
CREATE TABLE jiule_gateway.head_counts (
    at_ms bigint PRIMARY KEY,
    people integer NOT NULL,
    bots integer NOT NULL
);

-- Here, so that any gateway can say how far another's export has got.
CREATE TABLE jiule_gateway.export_progress (
    key text COLLATE "C" PRIMARY KEY,
    rows bigint NOT NULL,
    noted_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX suspended_players ON jiule_gateway.players (id) WHERE suspended;
CREATE INDEX erased_players ON jiule_gateway.players (id) WHERE erased;
