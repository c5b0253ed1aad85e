SELECT if(count() = 0, 'ok', concat('has a read-only replicated table, ', any(concat(database, '.', table)))) FROM system.replicas WHERE is_readonly
