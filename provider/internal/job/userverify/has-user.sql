SELECT if(count() > 0, 'ok', 'missing') FROM system.settings_profile_elements WHERE profile_name = {profile:String} AND endsWith(value, {task:String})
