SELECT count() FROM system.backups WHERE status = 'CREATING_BACKUP'
