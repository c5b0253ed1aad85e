-- A conversion keeps a copy of a table under such a name. Each byte of its database is escaped, so that no name can end the quotes.
SELECT DISTINCT concat(encodeURLComponent(database), ' `', replaceRegexpAll(hex(database), '..', '\\\\x\\0'), '`.', name) FROM ALL_TABLES
WHERE match(name, '^pulumi_convert_[0-9A-F]{32}$') AND database != 'pulumi_convert'
UNION ALL SELECT 'none'
