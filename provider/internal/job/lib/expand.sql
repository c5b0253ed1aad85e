-- argument(text, n) is the text of a Replicated engine's nth argument, and expand(text, uuid) fills in its macros as this host would.
WITH (text, n) -> replaceRegexpAll(extractGroups(text,
    '(?:^|ENGINE = )Replicated\\w*\\(\'((?:[^\'\\\\]|\\\\.)*)\', \'((?:[^\'\\\\]|\\\\.)*)\'(?:, \'((?:[^\'\\\\]|\\\\.)*)\')?')[n], '\\\\(.)', '\\1') AS argument,
  (SELECT groupArray((concat('{', macro, '}'), substitution)) FROM system.macros) AS macros,
  (text, id) -> arrayFold((done, macro) -> replaceAll(done, macro.1, macro.2), macros, replaceAll(text, '{uuid}', id)) AS expand
