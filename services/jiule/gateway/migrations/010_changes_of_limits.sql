-- A change to a player's own limits shows to nobody else, so answers that hold their name are kept.
ALTER TABLE jiule_gateway.changes ADD COLUMN is_private boolean NOT NULL DEFAULT false;
