from tests.harness.play import Socket, fresh, json_bet
from tests.harness.site import room

# The wallet has paid, but the table cannot store that, and so shows no cards.
HOLD_THE_REVEAL = """
CREATE FUNCTION public.hold() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE serialization_failure; END $$;
CREATE TRIGGER hold BEFORE UPDATE OF state ON jiule_table.tables FOR EACH ROW
    WHEN (NEW.state::jsonb #>> '{round,step}' = 'reveal') EXECUTE FUNCTION public.hold()"""


async def test_a_new_gateway_does_not_repeat_a_result_that_the_player_has(new_site):
    site = await new_site(replicas={"gateway": 2}, rooms=[room(betting=4)])
    await site.launch("wallet", "dealer", "table")
    first, second = site.replicas["gateway"]
    await first.launch()
    player = await site.player("t", [first.url])
    state = await fresh(player)
    await site.sql(HOLD_THE_REVEAL)

    # A round that has not ended is never one that the player has.
    hasty = await Socket.open(site, player.session.token)
    await hasty.ask(join={"tableId": "t", "afterRound": 10**9})
    assert (await hasty.ask(bet=json_bet(state.round)))["outcome"] == "OUTCOME_ACCEPTED"
    assert int((await hasty.next("settled"))["round"]) == state.round

    await second.launch()
    back = await Socket.open(site, player.session.token, second.url)
    await back.ask(join={"tableId": "t", "afterRound": state.round})
    await site.sql("DROP TRIGGER hold ON jiule_table.tables")
    await back.next("table", lambda one: int(one["round"]) > state.round and int(one["frozen"]))
    await back.ask(bet=json_bet(state.round + 1))
    await back.next("table", lambda one: int(one["round"]) > state.round + 1)
    told = [int(frame["settled"]["round"]) for frame in back.frames if "settled" in frame]
    assert told == [state.round + 1]
