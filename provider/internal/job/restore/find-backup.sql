-- ClickHouse writes .backup last, so only a complete backup has it.
SELECT if(max(extract(_path, '/([0-9]{14}-[a-z0-9]+)/[.]backup$') AS name) = '', 'none', max(name)) FROM s3({markers:String}, 'One')
WHERE {backup:String} = 'latest' OR name = {backup:String}
