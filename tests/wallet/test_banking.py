import pytest

from jiule.rules.room import Room
from jiule.wallet.banking import Bank, Candidate, coins_to_freeze, seat
from jiule.wallet.stakes import Account

FREE = Candidate(100, None, ran_away=False)


@pytest.mark.parametrize(
    ("first", "banker_id"),
    [
        (FREE, "a"),
        (FREE._replace(banking_table_id="t"), "a"),
        (FREE._replace(available=99), "b"),
        (FREE._replace(banking_table_id="other"), "b"),
        (FREE._replace(banking_table_id="t", ran_away=True), "b"),
        (None, "b"),
    ],
)
def test_the_bank_goes_to_the_first_who_has_the_coins_and_banks_nowhere_else(first, banker_id):
    assert seat(Bank("t"), 1, "ab", {"a": first, "b": FREE}, 100) == Bank("t", 1, banker_id)


@pytest.mark.parametrize("bank", [Bank("t", 5, "b"), Bank("t", retired=True)])
def test_a_late_copy_of_a_seating_or_one_at_a_retired_table_changes_nothing(bank):
    assert seat(bank, 5, "a", {"a": FREE}, 100) == bank


@pytest.mark.parametrize(
    ("account", "table_limit", "frozen"),
    [(Account(100), None, 100), (Account(100), 60, 60), (Account(100, 1), None, 0)],
)
def test_the_banker_freezes_all_or_the_table_limit(account, table_limit, frozen):
    room = Room(id="t", name="t", banker_minimum=100, table_limit=table_limit)
    assert coins_to_freeze(account, room) == frozen
