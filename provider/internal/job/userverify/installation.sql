-- Stopped, InProgress or Idle, and then the hosts.
SELECT multiIf(JSONExtractString(body, 'spec', 'stop') = 'yes', 'Stopped', JSONExtractString(body, 'status', 'status') = 'InProgress', 'InProgress', 'Idle'),
  arrayStringConcat(JSONExtract(body, 'status', 'fqdns', 'Array(String)'), ' ')
FROM reply
