SELECT if(count() = 0, 'ok', concat('has a read-only replicated table, ', any(concat(database, '.', table)),
  '. If Keeper has lost it, run SYSTEM RESTORE REPLICA for it on each host, and then pulumi up')) FROM system.replicas WHERE is_readonly
