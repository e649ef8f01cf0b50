"""How others follow the ledger: by the operator API's feed, or on Kafka."""
