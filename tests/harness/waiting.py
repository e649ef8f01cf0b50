import asyncio
import inspect


async def until(condition, seconds=30):
    """Returns the condition's first true value. It may be async."""
    async with asyncio.timeout(seconds):
        while True:
            found = condition()
            if found := await found if inspect.isawaitable(found) else found:
                return found
            await asyncio.sleep(0.03)
