"""Changes the books as an administrator could, with the triggers off."""


async def tamper(site, statement):
    await site.sql(f"SET session_replication_role = replica; {statement}")


async def move_coins_in_a_settlement(site, player_id, coins):
    """In the first one, from the house to that player. The balances follow."""
    change = f"CASE WHEN {{}} = '{player_id}' THEN {coins} ELSE -{coins} END"
    await tamper(
        site,
        f"""UPDATE jiule_wallet.entries SET amount = amount + {change.format("account_id")}
            WHERE transfer_id = (SELECT min(id) FROM jiule_wallet.transfers WHERE round_id > 0);
            UPDATE jiule_wallet.accounts SET balance = balance + {change.format("id")}
            WHERE id IN ('{player_id}', 'house:t')""",
    )
