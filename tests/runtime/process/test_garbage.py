import asyncio
import gc

from jiule.runtime.process.garbage import collect_young_for_ever
from jiule.runtime.process.service import cancel
from tests.harness.waiting import until


async def test_objects_that_only_replace_others_do_not_pile_up_among_the_young():
    parsers = [[] for _ in range(50_000)]
    gc.collect()
    for number in range(len(parsers)):
        parsers[number] = []
    assert len(gc.get_objects(generation=0)) > 40_000

    gc.disable()
    collecting = asyncio.create_task(collect_young_for_ever(range(1000)))
    try:
        await until(lambda: len(gc.get_objects(generation=0)) < 10_000)
    finally:
        gc.enable()
        await cancel(collecting)
