-- The gateway's migrations make these, and have all run by now.
ALTER TABLE jiule_gateway.operator_actions SET SCHEMA jiule_office;
ALTER TABLE jiule_office.operator_actions OWNER TO CURRENT_USER;

ALTER TABLE jiule_gateway.notes SET SCHEMA jiule_office;
ALTER TABLE jiule_office.notes OWNER TO CURRENT_USER;

ALTER TABLE jiule_gateway.replaced_tokens SET SCHEMA jiule_office;
ALTER TABLE jiule_office.replaced_tokens OWNER TO CURRENT_USER;

ALTER TABLE jiule_gateway.export_progress SET SCHEMA jiule_office;
ALTER TABLE jiule_office.export_progress OWNER TO CURRENT_USER;
