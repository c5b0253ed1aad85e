DROP VIEW pulumi_schema.{view:Identifier};
SELECT 'ok'
