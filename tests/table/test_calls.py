import asyncio
from types import SimpleNamespace

import pytest

from jiule.runtime.errors import Unavailable
from jiule.table.calls import Calls
from jiule.table.round import Call, Step
from jiule.v1 import wallet_pb2
from tests.simulation.test_simulation import simulate


@pytest.fixture(scope="module")
def dealt():
    return next(one for one in simulate(1, rounds=3).saved if one.round.step is Step.SETTLE)


def settle(table, *replicas):
    """A round large enough for one call to each of the replicas."""
    turns = iter(replicas)
    wallet = SimpleNamespace(SettleRound=lambda request, timeout: next(turns)())
    return Calls(None, wallet).make(Call.SETTLE, table, 10_000 * (len(replicas) - 1))


async def sick():
    raise Unavailable("PostgreSQL is away")


async def well():
    await asyncio.sleep(0.01)
    return wallet_pb2.SettleRoundResponse(banker_net=7)


async def test_one_wallet_that_answers_is_enough_and_the_other_calls_are_ended(dealt):
    hanging = asyncio.get_running_loop().create_future()
    answer = await settle(dealt, sick, lambda: hanging, well)
    assert (answer(dealt, 0).round.banker_net, hanging.cancelled()) == (7, True)


async def test_a_payment_fails_only_when_every_wallet_has(dealt):
    with pytest.raises(Unavailable, match="PostgreSQL is away"):
        await settle(dealt, sick, sick)
