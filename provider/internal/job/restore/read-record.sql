SELECT if(count() = 0, 'none', max(name)) FROM ALL_TABLES WHERE database = {database:String} AND startsWith(name, 'restored_')
