"""What the wallet does for operators: their credentials, transfers and approvals."""
