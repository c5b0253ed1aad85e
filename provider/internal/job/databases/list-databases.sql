@expand
SELECT concat(name, ':', engine, ':', replaceAll(argument(engine_full, 1), '{uuid}', toString(uuid))) FROM system.databases
