SELECT if(count() = 0, 'none', max(name)) FROM ALL_TABLES WHERE database = {own:String} AND startsWith(name, 'restored_')
