CREATE VIEW pulumi_schema.{view:Identifier} AS SELECT 1;
SELECT 'ok'
