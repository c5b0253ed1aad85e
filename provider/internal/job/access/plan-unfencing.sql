SELECT 1, (SELECT min(host) FROM entities), concat('DROP ROW POLICY ', name) FROM copies WHERE kind = 'ROW POLICY' AND startsWith(name, fence)
