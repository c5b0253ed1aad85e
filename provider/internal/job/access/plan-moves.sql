-- MOVE keeps the id and the password.
SELECT indexOf(kinds, kind), kept_on, concat('MOVE ', kind, ' ', name, ' TO replicated') FROM copies WHERE NOT in_keeper
