-- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
  (text -> concat('`', replaceRegexpAll(hex(text), '..', '\\\\x\\0'), '`')) AS quoted,
  ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '.', second)), '[[:cntrl:]]', '?')) AS shown,
  -- A conversion or a restore keeps a copy of a table under such a name.
  (text -> match(text, '^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$')) AS is_copy,
  -- The other mutations leave each row as it reads, or as a TTL will leave it.
  (text -> NOT match(text, '^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)')) AS changes_rows
