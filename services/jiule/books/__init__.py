"""The SQL that reads the wallet's schema, where the wallet and the office both need it."""
