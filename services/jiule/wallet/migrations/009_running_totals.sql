-- What the reports are read from. It is counted after settlement, and no coin depends on it. Days
-- and weeks are numbered from 1970. An empty `room_id` is for all rooms together.

CREATE TABLE jiule_wallet.tally (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    utc_offset_minutes integer NOT NULL DEFAULT 480,
    feed_position bigint NOT NULL DEFAULT 0,
    counted_until_ms bigint NOT NULL DEFAULT 0
);

INSERT INTO jiule_wallet.tally DEFAULT VALUES;

-- The last round of each table that is counted.
CREATE TABLE jiule_wallet.tallied_rounds (
    table_id text COLLATE "C" PRIMARY KEY,
    round bigint NOT NULL
);

CREATE FUNCTION jiule_wallet.who_is(account_id text) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN account_id ^@ 'bot_' THEN 'bots'
                WHEN account_id ^@ 'house:' THEN 'house' ELSE 'people' END;

-- Each bettor's and banker's part in some settled rounds. `doors` has a bit for each door that the
-- stakes depend on. Of a round that release 0.1.0 archived only the sums are known, so all its
-- bettors are one row, with no id.
CREATE FUNCTION jiule_wallet.parts_in(round_ids bigint[]) RETURNS TABLE (
    round_id bigint, table_id text, round bigint, banker_id text, player_limit bigint,
    player_id text, staked numeric, doors integer, won numeric, net numeric
) LANGUAGE sql STABLE AS $$
    SELECT id, table_id, round, banker_id, player_limit, part.*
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

-- The days on which each player first played in a room, and the last two. Two, because a round from
-- just before midnight may be counted after one from just after it.
CREATE TABLE jiule_wallet.visits (
    player_id text COLLATE "C" NOT NULL,
    room_id text COLLATE "C" NOT NULL,
    first_day integer NOT NULL,
    prior_day integer NOT NULL,
    last_day integer NOT NULL,
    PRIMARY KEY (player_id, room_id)
) WITH (fillfactor = 90);

-- `back_next` and `back_seventh` count those of that day's new players who came back.
CREATE TABLE jiule_wallet.daily_play (
    day integer NOT NULL,
    room_id text COLLATE "C" NOT NULL,
    who text NOT NULL,
    active bigint NOT NULL,
    new bigint NOT NULL,
    back_next bigint NOT NULL,
    back_seventh bigint NOT NULL,
    staked numeric NOT NULL,
    net numeric NOT NULL,
    house_net numeric NOT NULL,
    rounds bigint NOT NULL,
    PRIMARY KEY (room_id, day, who)
) WITH (fillfactor = 70);

CREATE INDEX daily_play_by_day ON jiule_wallet.daily_play (day);

CREATE TABLE jiule_wallet.daily_coins (
    day integer NOT NULL,
    who text NOT NULL,
    minted numeric NOT NULL,
    withdrawn numeric NOT NULL,
    PRIMARY KEY (day, who)
);


-- COIN PASSING. These count only watched stakes, and are kept for a few weeks.

CREATE TABLE jiule_wallet.weekly_stakes (
    week integer NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    rounds bigint NOT NULL,
    staked numeric NOT NULL,
    PRIMARY KEY (week, player_id)
) WITH (fillfactor = 70);

-- What a player staked against a banker who is a player, or beside another bettor who had as much
-- on other doors. The report reads only the rows that are `notable`.
CREATE TABLE jiule_wallet.pairs (
    week integer NOT NULL,
    other_banked boolean NOT NULL,
    player_id text COLLATE "C" NOT NULL,
    other_id text COLLATE "C" NOT NULL,
    rounds bigint NOT NULL,
    staked numeric NOT NULL,
    net numeric NOT NULL,
    table_id text NOT NULL,
    round bigint NOT NULL,
    -- The player was new, and lost much of what they had.
    drained boolean NOT NULL,
    notable boolean NOT NULL,
    PRIMARY KEY (week, other_banked, player_id, other_id)
) WITH (fillfactor = 80);

CREATE INDEX notable_pairs ON jiule_wallet.pairs (week) WHERE notable;
