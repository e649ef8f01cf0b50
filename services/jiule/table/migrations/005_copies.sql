-- `jiule up` has found that its data folder is a copy. No table plays until `jiule recover` is run.
ALTER TABLE jiule_table.installation ADD copied boolean NOT NULL DEFAULT false;
