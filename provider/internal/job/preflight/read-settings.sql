SELECT count() FROM system.replicated_merge_tree_settings FORMAT Null
