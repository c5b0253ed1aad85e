SELECT count() FROM system.users WHERE name = {name:String} AND storage != 'users_xml'
