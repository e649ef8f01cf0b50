-- Leaderboards are worked out from the ledger, after settlement. No coin depends on them.

-- Each player's net in a room, on their last day and in their last week there. Days and weeks are
-- counted from 1970. The nets have no index, so that an update stays on its page.
CREATE TABLE jiule_wallet.standings (
    room_id text COLLATE "C" NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    day integer NOT NULL,
    day_net numeric NOT NULL,
    week integer NOT NULL,
    week_net numeric NOT NULL,
    PRIMARY KEY (room_id, player_id)
) WITH (fillfactor = 50);

CREATE INDEX standings_by_week ON jiule_wallet.standings (room_id, week);

-- The last round of each table that is in the standings.
CREATE TABLE jiule_wallet.counted_rounds (
    table_id text COLLATE "C" PRIMARY KEY,
    round bigint NOT NULL
);
