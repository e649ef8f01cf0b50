import pytest

from jiule.fairness.merkle import leaf_of, path_of, root_of, tree_of
from tests.harness.command import jiule
from tests.harness.till import Till, stake
from tests.harness.waiting import until


@pytest.fixture
async def till(new_site):
    return await Till.at(await new_site(replicas={"wallet": 2}))


async def bet(till, players, count):
    """Returns the leaves, in order. Each batch also has a bet that is refused."""
    moves = [stake(players[n % len(players)], 1 + n % 7, 1 + n % 6) for n in range(count)]
    for start in range(0, count, 500):
        await till.play(stake(players[0], 10**15), *moves[start : start + 500])
    return [leaf_of(one.bet_id, one.area, one.amount) for one in moves]


async def stored_blocks(till):
    rows = await till.site.sql("SELECT root FROM jiule_wallet.tree_blocks ORDER BY block")
    return [row["root"] for row in rows]


async def check_root_and_paths(till, players, leaves):
    assert (await till.wallet.CloseRound(**till.key("t"))).bets_root == root_of(leaves)
    await till.finish()
    tree, positions = tree_of(leaves), []
    for player_id in players:
        for one in (await till.gateway.ProveBets(**till.key("t"), player_id=player_id)).bets:
            assert list(one.path) == path_of(tree, one.position)
            positions.append(one.position)
    assert sorted(positions) == list(range(len(leaves)))


async def test_the_root_and_every_path_are_those_of_one_whole_tree(till):
    players = await till.players(20)
    for count in (0, 1, 1023, 1024, 1025, 3072):
        await till.open()
        await check_root_and_paths(till, players, await bet(till, players, count))


async def test_blocks_are_hashed_while_betting_runs_and_go_with_the_archive(till, tmp_path):
    players, leaves = await till.players(50), []
    await till.open()
    for count, blocks in ((4096, 4), (4096 + 700, 8)):
        leaves += await bet(till, players, count)

        async def hashed(blocks=blocks):
            return len(await stored_blocks(till)) == blocks

        await until(hashed)
    assert await stored_blocks(till) == tree_of(leaves)[10][:8]
    await check_root_and_paths(till, players, leaves + await bet(till, players, 1500))
    assert await till.site.faults() == []
    arguments = "archive", "--to", tmp_path, "--older-than-days", 0
    assert (await jiule(*arguments, environment=till.site.environment)).code == 0
    assert await stored_blocks(till) == []


async def test_the_close_uses_the_stored_blocks_and_the_audit_does_not(new_site):
    till = await Till.at(await new_site(audited=False))
    players = await till.players(10)
    await till.open()
    leaves = await bet(till, players, 1100)
    await until(lambda: till.site.sql("SELECT FROM jiule_wallet.tree_blocks"))
    await till.site.sql(
        f"""SET session_replication_role = replica;
            UPDATE jiule_wallet.tree_blocks SET root = '\\x{"00" * 32}'"""
    )
    assert (await till.wallet.CloseRound(**till.key("t"))).bets_root != root_of(leaves)
    await till.finish()
    assert await till.site.faults() == ["round t/1: its bets are not those under the seal"]
