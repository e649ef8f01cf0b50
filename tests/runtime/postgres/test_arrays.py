from contextlib import closing

import pytest

from jiule.runtime.postgres.arrays import bytes_array, text_array
from jiule.runtime.postgres.database import Database

TEXTS = ["", "NULL", " a ", '","', "\\", '\\"', "{,}", "\n\t", "九'", "\\x41"]


async def test_any_text_and_any_bytes_arrive_as_they_were(postgres):
    with closing(Database(postgres.url())) as database:
        async with database.statements() as connection:
            for texts in ([], [""], TEXTS):
                blobs = [one.encode() + b"\0" * len(one) for one in texts]
                query = "SELECT $1::text::text[], $2::text::bytea[]"
                row = await connection.fetchrow(query, text_array(texts), bytes_array(blobs))
                assert tuple(row) == (texts, blobs)


def test_one_text_never_becomes_two():
    with pytest.raises(ValueError, match="0000"):
        text_array(["a\0b"])
