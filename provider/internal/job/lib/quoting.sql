-- These make SQL of a name and of a text, on one line.
WITH x -> replaceAll(replaceRegexpAll(x, '([\\\\`\'])', '\\\\\\1'), '\n', '\\n') AS escaped,
  x -> concat('`', escaped(x), '`') AS identifier, x -> concat('\'', escaped(x), '\'') AS literal
