-- ClickHouse loads a filter that does not parse, and then shows every row. It reads one expression with no alias, as it does for a constraint.
-- The same in parentheses shows that the text does not reach into the statement around it.
SELECT if(count() = 0, 'ok', any(concat(short_name, ' on ', database, '.', table)))
FROM system.row_policies
WHERE storage = 'users_xml' AND has(splitByChar(' ', {users:String}), short_name) AND (
  isNull(formatQueryOrNull(concat('CREATE TABLE t (x Int, CONSTRAINT c CHECK ', ifNull(select_filter, ''), '\n, y Int) ENGINE = Null'))) OR
  isNull(formatQueryOrNull(concat('SELECT (', ifNull(select_filter, ''), '\n)'))))
