-- A server forgets its backups when it restarts.
SELECT if(count() = 0, 'LOST', any(concat(toString(status), ' ', error))) FROM system.backups WHERE id = {id:String}
