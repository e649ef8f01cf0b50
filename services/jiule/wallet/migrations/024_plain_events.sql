-- An event is deleted within moments, so compressing it costs more than it saves.
ALTER TABLE jiule_wallet.outbox ALTER payload SET STORAGE EXTERNAL;
