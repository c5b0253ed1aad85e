SELECT if(count() = 0, 'none', max(name)) FROM (@backups)
WHERE name = base AND endsWith(name, concat('-', {id:String})) AND name > toString(toYYYYMMDDhhmmss(now() - {seconds:UInt32}, 'UTC'))
