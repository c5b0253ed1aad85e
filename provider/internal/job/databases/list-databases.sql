SELECT concat(name, ':', engine) FROM system.databases
