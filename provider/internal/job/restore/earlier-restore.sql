-- An earlier Job may have been stopped while the server went on.
SELECT if(count() = 0, 'none', max(id)) FROM system.backups WHERE startsWith(id, {source:String}) AND status IN ('RESTORING', 'RESTORED')
