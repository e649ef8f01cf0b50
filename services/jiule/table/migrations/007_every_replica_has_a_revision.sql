-- The rows without one are leases that replicas of release 0.1.0 left behind.
DELETE FROM jiule_table.replicas WHERE revision IS NULL;
ALTER TABLE jiule_table.replicas ALTER revision SET NOT NULL;
