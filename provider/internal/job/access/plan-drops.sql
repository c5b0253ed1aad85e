-- 25.8 drops no user whose name is a view's DEFINER, so a spare user is renamed first. A killed Job may have left one under that name.
WITH concat('`', {fence:String}, '`') AS renamed
SELECT -10, disk, concat('DROP USER ', renamed, ' FROM local_directory') FROM copies ARRAY JOIN disks AS disk WHERE kind = 'USER' AND name = renamed
UNION ALL
SELECT -indexOf(kinds, kind), disk, if(kind = 'USER',
  concat('ALTER USER ', name, ' RENAME TO ', renamed, ' IN local_directory; DROP USER ', renamed, ' FROM local_directory'),
  concat('DROP ', kind, ' ', name, ' FROM local_directory'))
FROM copies ARRAY JOIN disks AS disk WHERE in_keeper
