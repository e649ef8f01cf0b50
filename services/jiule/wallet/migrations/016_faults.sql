-- What the audit has found wrong with one round, transfer or account. `keys` say what is wrong in a
-- way that later play does not change. The audit adds rows, and marks those that are gone.
CREATE TABLE jiule_wallet.faults (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    about text NOT NULL,
    subject text COLLATE "C" NOT NULL,
    keys text[] NOT NULL,
    words text NOT NULL,
    found_at_ms bigint NOT NULL DEFAULT jiule_wallet.now_ms(),
    gone_at_ms bigint,
    examined_by text,
    examined_at_ms bigint,
    reason text
);

CREATE UNIQUE INDEX open_faults ON jiule_wallet.faults (about, subject)
    WHERE gone_at_ms IS NULL AND examined_by IS NULL;

CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON jiule_wallet.faults
    EXECUTE FUNCTION jiule_wallet.refuse('the record of a fault stays');

CREATE TRIGGER examined_once AFTER UPDATE ON jiule_wallet.faults FOR EACH ROW
    WHEN ((OLD.about, OLD.subject, OLD.keys, OLD.words) <> (NEW.about, NEW.subject, NEW.keys, NEW.words)
          OR OLD.examined_by IS NOT NULL AND (OLD.examined_by, OLD.examined_at_ms, OLD.reason)
             IS DISTINCT FROM (NEW.examined_by, NEW.examined_at_ms, NEW.reason))
    EXECUTE FUNCTION jiule_wallet.refuse('the record of a fault never changes');

DO $$ BEGIN
    IF to_regrole('jiule_audit') IS NOT NULL THEN
        GRANT INSERT (about, subject, keys, words), UPDATE (gone_at_ms)
            ON jiule_wallet.faults TO jiule_audit;
    END IF;
END $$;

-- The audit's first pass finds them again, and records them.
UPDATE jiule_wallet.last_audit SET finished_at_ms = NULL WHERE faults > 0;
ALTER TABLE jiule_wallet.last_audit DROP faults;
