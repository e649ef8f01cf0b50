"""Two of each service, real PostgreSQL and Kafka, and random faults under play."""
