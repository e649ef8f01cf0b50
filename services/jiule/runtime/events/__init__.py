"""Events between services: the bus, its Kafka form, and the outbox."""
