-- So that looking at the leases costs nothing for a table that has closed.
CREATE INDEX in_play ON jiule_table.tables (id) WHERE owner_id IS NOT NULL OR NOT resting;
