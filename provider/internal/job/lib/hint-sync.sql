-- The pod with a new annotation. It keeps its resourceVersion, so that it overwrites no other change.
SELECT jsonMergePatch(body, concat('{"metadata": {"annotations": {"kubernetes-clickhouse/synced-at": "', toString(now64()), '"}}}')) FROM reply
