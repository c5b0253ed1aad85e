-- A server shows the new macros even if the rest of a reload has failed. Asking for a reload brings that error out.
SYSTEM RELOAD CONFIG;
SELECT multiIf(
  NOT startsWith(version(), concat({series:String}, '.')), concat('runs ClickHouse ', version()),
  toString(getSetting('log_comment')) != {users:String}, 'has not loaded the new users',
  countIf(substitution = {config:String}) = 0, 'has not loaded the new configuration',
  'ok')
FROM system.macros
