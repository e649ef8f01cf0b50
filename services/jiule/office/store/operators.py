"""The SQL of who is in the log of actions, whether or not they are still on the staff."""

from jiule.runtime.postgres.database import Connection


async def in_log(connection: Connection) -> list[str]:
    """It takes one probe of an index for each name, however long the log is."""
    names: list[str] = await connection.fetchval(
        """WITH RECURSIVE found (name) AS (
               SELECT min(operator) FROM jiule_office.operator_actions WHERE operator > ''
               UNION ALL SELECT (SELECT min(operator) FROM jiule_office.operator_actions
                                 WHERE operator > name) FROM found WHERE name IS NOT NULL)
           SELECT array(SELECT name FROM found WHERE name IS NOT NULL)"""
    )
    return names
