-- absent lists the tables that Keeper has for one of this host's Replicated databases, and that the host lacks. Keeper spells a name as a file's.
WITH roots AS (
    @expand
    SELECT name AS database, concat(trim(TRAILING '/' FROM expand(argument(engine_full, 1), toString(uuid))), '/metadata') AS path FROM system.databases WHERE engine = 'Replicated'),
  (SELECT groupArray(concat(owner, '.', recorded)) FROM (
    SELECT database AS owner, decodeURLComponent(name) AS recorded
    FROM (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT path FROM roots)) AS nodes JOIN roots USING path
  ) WHERE (owner, recorded) NOT IN (SELECT database, name FROM system.tables WHERE database IN (SELECT database FROM roots))) AS absent
