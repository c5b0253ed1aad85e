-- migrate:up
ALTER TABLE visits ADD COLUMN site LowCardinality(String);
ALTER TABLE visits UPDATE site = domain(page) WHERE site = '';

-- migrate:down
ALTER TABLE visits DROP COLUMN site;
