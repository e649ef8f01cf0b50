-- Deciding was a flag beside the step `settle`, and is now a step of its own. A round that lacks the
-- flag goes back to `decide`, which is safe to repeat.
--
-- This edits the text, since `jsonb` cannot hold every string that a notice may. A quote inside a
-- string is escaped, so nothing that a person wrote can match.
UPDATE jiule_table.tables SET state = replace(state, '"step":"settle"', '"step":"decide"')
WHERE strpos(state, '"decided":true') = 0;

UPDATE jiule_table.tables SET state = regexp_replace(state, ',"decided":(true|false)', '');
