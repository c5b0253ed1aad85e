SELECT if(count() > 0, 'ok', 'missing') FROM system.settings_profile_elements WHERE profile_name = {profile_name:String} AND endsWith(value, {task:String})
