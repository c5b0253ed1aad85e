# Edits of a deployed resource. `from` and `to` replace top-level keys of the least inputs of `kind`, which is
# ClickHouseCluster unless given. The preview must print exactly `tokens`; with none and no `says`, the edit is routine.

# rollbackTo opens the way back only if the newer version has never run without it.
- {from: {version: "24.8.4"}, to: &held {version: "25.8.2", rollbackTo: "24.8"}}
- {from: {version: "24.8.4"}, to: {version: "24.8.4", rollbackTo: "24.8"}}
- {from: *held, to: {version: "24.8.4", rollbackTo: "24.8"}}
- {from: *held, to: {version: "24.8.4"}}
- {from: *held, to: {version: "25.3"}}
- {from: *held, to: {version: "25.8.2"}}
- {from: *held, to: {version: "25.8.2", rollbackTo: "25.3"}}
- {from: *held, to: {version: "25.8.2", rollbackTo: "24.8.4"}}
- {from: *held, to: {version: "25.8.2", rollbackTo: "v24.8.4.13-lts"}}
- {from: *held, to: {version: "24.3", rollbackTo: "24.3"}, tokens: ["version:25.8.2->24.3"], says: downgrade}
- {from: *held, to: {version: "25.8.2", rollbackTo: "24.3"}, tokens: ["rollbackTo:24.8->24.3"]}
- {from: {version: "25.8.2"}, to: *held, tokens: ["rollbackTo:none->24.8"], says: comes too late}
- {from: {version: "25.8.2"}, to: {<<: *held, allowChanges: ["rollbackTo:none->24.8"]}}
- {from: {version: "25.8.2"}, to: {version: "24.8.4", rollbackTo: "24.8"}, tokens: ["version:25.8.2->24.8.4"]}
- from: {replicas: 2, version: "25.8.2", rollbackTo: "25.3", keeper: {version: "25.8.2"}}
  to: {replicas: 2, version: "25.3"}
  tokens: ["keeper.version:25.8.2->25.3"]

- {to: {name: events}, tokens: ["name:analytics->events"]}
- {to: {name: analytics}}
- {to: {namespace: shop}, tokens: ["namespace:obs->shop"]}
- {to: {clusterName: main}, tokens: ["clusterName:cluster->main"], says: empty volumes}
- {to: {storage: {size: 10Gi, claimName: disk}}, tokens: ["storage.claimName:data->disk"]}

- {from: {shards: 3}, to: {shards: 2}, tokens: ["shards:3->2"], says: rows on shard 2}
- {from: {shards: 3}, to: {shards: 2, allowChanges: ["shards:3->2"]}}
- {from: {shards: 3}, to: {shards: 2, allowChanges: ["shards: 3 -> 2\n"]}}
- {from: {shards: 4}, to: {shards: 2, allowChanges: ["shards:3->2"]}, tokens: ["shards:4->2"], says: from 2 to 3}
- {from: {shards: 2}, to: {shards: 1, allowChanges: ["shards:2->1"]}, tokens: ["replicateSqlUsers:true->false", "keeper:managed->none"], says: read-only}
- {from: {shards: 2}, to: {shards: 1, keeper: {enabled: true}, replicateSqlUsers: true}, tokens: ["shards:2->1"]}
- {from: {shards: 2}, to: {shards: 3}}
- {from: {replicas: 3}, to: {replicas: 2}, tokens: ["replicas:3->2"]}
- {from: {replicas: 2}, to: {replicas: 3}}
- {to: {replicas: 2}, tokens: ["replicas:1->2"], says: empty hosts}
- {to: {replicas: 2, replicateTables: true}}
- {to: {shards: 2}, tokens: ["shards:1->2"]}
- {to: {shards: 2, replicas: 2, replicateTables: true}, tokens: ["shards:1->2"]}
- {from: {replicas: 2}, to: {replicas: 2, shards: 2}, tokens: ["shards:1->2"], says: Distributed table}

# A runId whose backup would be skipped, or come too late.
- from: &backedUp {objectStore: &keys {bucket: acme, region: us-east-2, auth: {secretRef: {name: k}}}, backup: {runId: a}}
  to: &nextRun {objectStore: *keys, backup: {runId: "b -> c"}}
- {from: *backedUp, to: {<<: *nextRun, name: events}, tokens: ["name:analytics->events", "backup.runId:a->b+-%3E+c"], says: alone first}
- {from: *backedUp, to: {<<: *nextRun, namespace: shop, allowChanges: ["namespace:obs->shop"]}, tokens: ["backup.runId:a->b+-%3E+c"]}
- {from: *backedUp, to: {<<: *nextRun, namespace: shop, allowChanges: ["namespace:obs->shop", "backup.runId:a->b+-%3E+c"]}}
- {from: *nextRun, to: {<<: *nextRun, name: events}, tokens: ["name:analytics->events"]}
- {from: *backedUp, to: {<<: *nextRun, clusterName: main}, tokens: ["clusterName:cluster->main"]}
- {from: *backedUp, to: {<<: *nextRun, paused: true}}
- {from: {<<: *backedUp, paused: true}, to: {<<: *nextRun, paused: true}, tokens: ["backup.runId:a->b+-%3E+c"], says: "paused: false"}
- {from: {<<: *backedUp, paused: true}, to: *nextRun}
- {from: {<<: *backedUp, paused: true}, to: {objectStore: *keys, backup: {schedule: "@daily"}, paused: true}}
- {from: {<<: *backedUp, paused: true, shards: 3}, to: {<<: *nextRun, shards: 2}, tokens: ["shards:3->2", "backup.runId:a->b+-%3E+c"], says: only after}
- {from: {shards: 3}, to: {<<: *backedUp, shards: 2}, tokens: ["shards:3->2", "backup.runId:none->a"]}
- {from: {shards: 3}, to: {<<: *backedUp, shards: 3}}

- {to: {version: "26.5.3"}, tokens: ["version:26.7.3->26.5.3"], says: downgrade}
- {to: {version: "26.7.1"}}
- {from: {version: "25.8.4"}, to: {version: "25.12.5"}}
- {from: {version: "25.12.5"}, to: {version: "25.8.4"}, tokens: ["version:25.12.5->25.8.4"]}
- {from: {replicas: 2}, to: {replicas: 2, version: "26.5.3"}, tokens: ["version:26.7.3->26.5.3"]}
- {from: {replicas: 2}, to: {replicas: 2, keeper: {version: "26.5.3"}}, tokens: ["keeper.version:26.7.3->26.5.3"]}

- {to: {storage: {size: 5Gi}}, tokens: ["storage.size:10Gi->5Gi"]}
- {to: {storage: {size: 10G}}, tokens: ["storage.size:10Gi->10G"]}
- {to: {storage: {size: 10240Mi}}}
- {to: {storage: {size: 20Gi}}}
# With a replica that serves meanwhile, a host moves without a token.
- {from: {replicas: 2}, to: {replicas: 2, storage: {size: 5Gi}}}
- from: {replicas: 2, storage: {size: 10Gi, storageClassName: gp2}, keeper: &own-class {storage: {storageClassName: gp2}}}
  to: {replicas: 2, storage: {size: 10Gi, storageClassName: io2}, keeper: *own-class}
- {from: {replicas: 2, zones: [a, b]}, to: {replicas: 2, zones: [a, c], keeper: {zones: [a, b]}}}
# Whether a first class is harmful depends on the claims, and there are none here.
- {to: {storage: {size: 10Gi, storageClassName: gp3}}}
- {from: {storage: {size: 10Gi, storageClassName: gp2}}, to: {storage: {size: 10Gi, storageClassName: gp3}}, tokens: ["storage.storageClassName:gp2->gp3"]}
- {from: {storage: {size: 10Gi, storageClassName: gp2}}, to: {storage: {size: 10Gi, storageClassName: ""}}, tokens: ["storage.storageClassName:gp2->''"]}
- {from: {replicas: 2}, to: {replicas: 2, keeper: {storage: {size: 5Gi}}}, tokens: ["keeper.storage.size:10Gi->5Gi"]}
- {from: {replicas: 2, keeper: {storage: {storageClassName: gp2}}}, to: {replicas: 2, keeper: {storage: {storageClassName: io2}}}, tokens: ["keeper.storage.storageClassName:gp2->io2"]}

- {from: {zones: [us-east-2a]}, to: {zones: [us-east-2b]}, tokens: ["zones:us-east-2a->us-east-2b"], says: cannot follow}
- {to: {zones: [a]}, tokens: ["zones:none->a"]}
- {from: {zones: [a]}, to: {zones: [a, b]}}
- {from: {zones: [a]}, to: {}}
- {from: {replicas: 2, zones: [a, b, c]}, to: {replicas: 3, zones: [a, b, c]}}
- {from: {replicas: 2, zones: [a, b]}, to: {replicas: 2, zones: [b, a]}, tokens: ["zones:a,b->b,a"]}
- {from: {replicas: 2, zones: [a, b]}, to: {replicas: 3, zones: [a, b, c]}, tokens: ["zones:a,b->a,b,c"], says: Keeper member 2 to c}
- {from: {replicas: 2, zones: [a, b]}, to: {replicas: 3, zones: [a, b, c], keeper: {zones: [a, b]}}}

- {to: {keeper: {enabled: true}}}
- {to: {keeper: {external: {nodes: [{host: zk1}]}}}}
- {from: {replicas: 2, keeper: {replicas: 1}}, to: {replicas: 2, keeper: {replicas: 3}}, tokens: ["keeper.replicas:1->3"], says: inserts pause}
- {from: {replicas: 2}, to: {replicas: 2, keeper: {replicas: 1}}, tokens: ["keeper.replicas:3->1"]}
- {from: {replicas: 2}, to: {replicas: 2, keeper: {clusterName: raft}}, tokens: ["keeper.clusterName:keeper->raft"]}
- {from: {shards: 2, replicateSqlUsers: false}, to: {shards: 2, keeper: {enabled: false}}, tokens: ["keeper:managed->none"]}
- {from: {replicas: 2}, to: {replicas: 2, keeper: &zk1 {external: {nodes: [{host: zk1}]}}}, tokens: ["keeper:managed->zk1:2181"]}
- {from: {keeper: *zk1}, to: {keeper: {enabled: true}}, tokens: ["keeper:zk1:2181->managed"]}
- {from: {keeper: *zk1}, to: {keeper: {external: {nodes: [{host: zk2}]}}}, tokens: ["keeper:zk1:2181->zk2:2181"]}
- {from: {keeper: *zk1}, to: {keeper: {external: {nodes: [{host: zk2}, {host: zk1}]}}}}
- {from: {keeper: *zk1}, to: {keeper: {external: {nodes: [{host: zk1}], root: /obs/analytics/}}}}
- {from: {keeper: *zk1}, to: {keeper: {external: {nodes: [{host: zk1}], root: /}}}, tokens: ["keeper.external.root:/obs/analytics->/"]}

- to: &s3
    storage: &in-s3 {mode: s3, size: 10Gi, cache: {size: 5Gi}}
    objectStore: &store {bucket: acme-data, region: us-east-2, auth: {secretRef: {name: keys}}}
  tokens: ["storage.mode:pvc->s3"]
- {to: {<<: *s3, storage: &tiered {<<: *in-s3, mode: tiered}}}
- {from: *s3, to: {}, tokens: ["storage.mode:s3->pvc"]}
- {from: {<<: *s3, storage: *tiered}, to: *s3, tokens: ["storage.mode:tiered->s3", "storage.policyName:tiered->s3_main"]}
- {from: *s3, to: {<<: *s3, storage: {<<: *in-s3, diskType: s3_plain_rewritable}}, tokens: ["storage.diskType:s3->s3_plain_rewritable"], says: with no error}
- {from: *s3, to: {<<: *s3, storage: {<<: *in-s3, prefix: data}}, tokens: ["storage.prefix:clickhouse->data"]}
- {from: *s3, to: {<<: *s3, storage: {<<: *in-s3, prefix: clickhouse/, cache: {size: 1Gi}}}}
- {from: *s3, to: {<<: *s3, objectStore: {<<: *store, bucket: other}}, tokens: ["objectStore.bucket:acme-data->other"]}
- {from: *s3, to: {<<: *s3, objectStore: {<<: *store, endpoint: "http://minio:9000"}}, tokens: ["objectStore.endpoint:none->http://minio:9000"]}
- {from: *s3, to: {<<: *s3, objectStore: {<<: *store, auth: {secretRef: {name: others}}}, backup: {schedule: "@daily"}}}
- {from: *s3, to: &encrypted {<<: *s3, objectStore: {<<: *store, kmsKeyArn: "arn:aws:kms:us-east-2:123456789012:key/a"}}}
- {from: *encrypted, to: *s3, tokens: ["objectStore.kmsKeyArn:arn:aws:kms:us-east-2:123456789012:key/a->none"], says: unreadable}
- {from: {objectStore: *store, backup: {runId: a}}, to: {objectStore: {<<: *store, bucket: other}, backup: {runId: a}}}

- {to: {deletionPolicy: Delete}, tokens: ["deletionPolicy:Retain->Delete"]}
- {from: {deletionPolicy: Delete}, to: {}}
- {from: {deletionPolicy: Delete}, to: {name: events, allowChanges: ["name:analytics->events"]}, tokens: ["deletionPolicy:Delete->Retain"], says: alone first}
- {from: {deletionPolicy: Delete, shards: 3}, to: {shards: 2}, tokens: ["shards:3->2", "deletionPolicy:Delete->Retain"]}
- {from: {deletionPolicy: Delete, shards: 3}, to: {shards: 4}}
- {to: {reconcileId: again, labels: {team: data}, serverSettings: {max_concurrent_queries: 50}, admin: {passwordRevision: "2"}}}
- {from: {shards: 3}, to: {shards: 2, clusterName: main, version: "26.5"}, tokens: ["clusterName:cluster->main", "shards:3->2", "version:26.7.3->26.5"]}
- {from: {replicas: 2, replicateSqlUsers: false}, to: {replicas: 2}}
- {from: {replicas: 2}, to: {replicas: 2, replicateSqlUsers: false}, tokens: ["replicateSqlUsers:true->false"], says: made by SQL}
- {from: &plain {replicas: 2, databases: [{name: a, engine: Replicated}]}, to: &secure {<<: *plain, tls: {secretName: a, required: true}}}
- {from: *secure, to: *plain, tokens: ["tls.required:true->false"], says: Replicated database}
- {from: *secure, to: {replicas: 2, tls: {secretName: a}}, tokens: ["tls.required:true->false"]}
- {from: {<<: *secure, databases: []}, to: *plain}
- {from: {users: [{name: app, grants: []}], databases: [{name: events}]}, to: {}}

- {kind: ClickHouseKeeper, to: {name: raft}, tokens: ["name:analytics->raft"]}
- {kind: ClickHouseKeeper, to: {replicas: 5}, tokens: ["replicas:3->5"]}
- {kind: ClickHouseKeeper, to: {clusterName: raft}, tokens: ["clusterName:keeper->raft"]}
- {kind: ClickHouseKeeper, to: {storage: {size: 1Gi}, zones: [a]}, tokens: ["storage.size:10Gi->1Gi", "zones:none->a"]}
- {kind: ClickHouseKeeper, to: {deletionPolicy: Delete}, tokens: ["deletionPolicy:Retain->Delete"]}
- {kind: ClickHouseKeeper, to: {version: "26.8", storage: {size: 20Gi}}}

- {kind: ClickHouseOperator, to: {name: altinity}, tokens: ["name:clickhouse-operator->altinity"], says: two would then fight}
- {kind: ClickHouseOperator, to: {namespace: ops, shared: false}, tokens: ["namespace:clickhouse-system->ops"]}
- {kind: ClickHouseOperator, from: {shared: false}, to: {namespace: ops, shared: false}}

# Macros and disks of one's own, wherever they are written.
- {to: &region {serverSettings: {macros/region: eu}}}
- {from: *region, to: {serverSettings: {macros/region: eu, macros/tier: hot}}}
- {from: *region, to: {files: {config.d/a.xml: "<clickhouse><macros><region> eu </region></macros></clickhouse>"}}}
- {from: *region, to: {serverSettings: {macros/region: "us, east"}}, tokens: ["macros:region=eu->region=us%2C+east"], says: another path in Keeper}
- {from: *region, to: {allowChanges: ["macros:region=eu->none"]}}
- {from: *region, tokens: ["macros:region=eu->none"]}
- {from: *region, to: {<<: *region, files: {config.d/z.xml: '<clickhouse><macros><region remove="1"/></macros></clickhouse>'}}, tokens: ["macros:region=eu->none"]}
- {to: &disk {serverSettings: {storage_configuration/disks/cold/path: /var/lib/clickhouse/disks/cold/}}}
- {from: *disk, to: {serverSettings: {storage_configuration/disks/cold/path: /var/lib/clickhouse/disks/cold/, storage_configuration/disks/cold/keep_free_space_bytes: 1}}}
- {from: *disk, tokens: ["disks:cold=6e94dbbb->none"], says: removes a disk}

- {from: {replicas: 2}, to: {replicas: 3, tls: {secretName: a, required: true}}, tokens: ["tls.required:false->true"], says: Add the replicas in an update of their own}

- {to: {service: {headless: false}}, tokens: ["service.headless:true->false"], says: has no effect}
- {to: {service: {headless: false, name: warehouse}}}
- {to: {service: {type: NodePort}}}
- {from: {service: {headless: false}}}
