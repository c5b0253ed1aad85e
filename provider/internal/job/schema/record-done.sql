CREATE VIEW IF NOT EXISTS pulumi_schema.{view:Identifier} AS SELECT 1;
SELECT 'ok'
