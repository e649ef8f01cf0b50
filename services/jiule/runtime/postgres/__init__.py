"""PostgreSQL: transactions, migrations, roles and paging."""
