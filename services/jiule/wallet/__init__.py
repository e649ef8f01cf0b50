"""Owns every coin: accounts, frozen coins, stakes, settlement and the ledger."""
