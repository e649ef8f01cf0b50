import asyncio

from jiule.gateway.web.shared_answers import Answer, SharedAnswers
from jiule.runtime.errors import Unavailable


async def test_a_crowd_shares_one_answer_and_a_failure_is_not_kept():
    answers, made = SharedAnswers({}), []

    async def make():
        made.append(None)
        await asyncio.sleep(0)
        if len(made) == 1:
            raise Unavailable
        return Answer("{}")

    async def crowd():
        asking = [asyncio.create_task(answers.get("key", make)) for _ in range(5)]
        await asyncio.sleep(0)
        asking.pop(0).cancel()
        return {type(one) for one in await asyncio.gather(*asking, return_exceptions=True)}

    assert [await crowd() for _ in range(3)] == [{Unavailable}, {Answer}, {Answer}]
    assert len(made) == 2
