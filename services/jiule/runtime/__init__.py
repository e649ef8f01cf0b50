"""What every service stands on: settings, logs, metrics, gRPC, Kafka, PostgreSQL, shutdown."""
