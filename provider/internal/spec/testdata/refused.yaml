# Inputs that are refused before anything is created. `with` replaces top-level keys of the least inputs of `kind`,
# which is ClickHouseCluster unless given. The error must be about `path`, and contain `says`.

# Keys and types
- {with: {replica: 2}, path: replica, says: "Did you mean replicas?"}
- {with: {Namespace: obs}, path: Namespace, says: "Did you mean namespace?"}
- {with: {storage: {size: 10Gi, storageClass: gp3}}, path: storage.storageClass, says: "storageClassName?"}
- {with: {probes: {startup: {failureTreshold: 5}}}, path: probes.startup.failureTreshold, says: "failureThreshold?"}
- {with: {systemLogs: {tables: {text_log: {enable: false}}}}, path: systemLogs.tables.text_log.enable, says: "enabled?"}
- {with: {keeper: {external: {nodes: [{host: zk, prot: 1}]}}}, path: "keeper.external.nodes[0].prot", says: "port?"}
- {with: {image: {pullPolicy: always}}, path: image.pullPolicy, says: "Did you mean Always?"}
- {with: {deletionPolicy: delete}, path: deletionPolicy, says: "Did you mean Delete?"}
- {with: {storage: {size: 10Gi, mode: pv}}, path: storage.mode, says: "Did you mean pvc?"}
- {with: {namespace: null}, path: namespace, says: is required}
- {with: {storage: {}}, path: storage.size, says: is required}
- {with: {storage: 10Gi}, path: storage, says: keys with values}
- {with: {zones: us-east-2a}, path: zones, says: a list}
- {with: {zones: [null]}, path: "zones[0]", says: is empty}
- {with: {createNamespace: "yes"}, path: createNamespace, says: true or false}
- {with: {shards: 1.5}, path: shards, says: a whole number}
- {with: {shards: 1e12}, path: shards, says: a whole number}
- {with: {labels: {tier: 1.10}}, path: labels.tier, says: Quote it}
- {with: {labels: {paid: true}}, path: labels.paid, says: Quote it}
- {with: {namespace: "o\0b\0s"}, path: namespace, says: UTF-16}

# Versions and images
- {with: {version: 25.10}, path: version, says: Quote it}
- {with: {rollbackTo: 24.8}, path: rollbackTo, says: Quote it}
- {with: {rollbackTo: previous}, path: rollbackTo, says: major.minor}
- {with: {rollbackTo: "23.8"}, path: rollbackTo, says: 24.3 or later}
- {with: {version: "25.3", rollbackTo: "25.8"}, path: rollbackTo, says: newer than version}
- {with: {rollbackTo: "25.8", replicas: 2}, path: keeper.version, says: Keeper cannot go back}
- {with: {rollbackTo: "25.8", profiles: {default: {compatibility: "26.3"}}}, path: rollbackTo, says: Remove that setting}
- {with: {rollbackTo: "25.8", files: {users.d/a.xml: "<clickhouse><profiles><default><compatibility/></default></profiles></clickhouse>"}}, path: rollbackTo, says: Remove that setting}
- {with: {rollbackTo: "25.8", overrides: {installation: {spec: {configuration: {profiles: {default/compatibility: "26.3"}}}}}}, path: rollbackTo, says: Remove that setting}
- {with: {rollbackTo: "25.8", serverSettings: {system_profile: readonly}}, path: rollbackTo, says: Remove system_profile}
- {with: {version: latest}, path: version, says: major.minor}
- {with: {version: "26"}, path: version, says: major.minor}
- {with: {version: head-alpine}, path: version, says: major.minor}
- {with: {version: v26.7.3.1-stable}, path: version, says: image tags have no v}
- {with: {version: "23.8"}, path: version, says: 24.3 or later}
- {with: {version: "26.7.3-distroless"}, path: version, says: "no shell"}
- {with: {replicas: 2, keeper: {version: "25.8-Distroless"}}, path: keeper.version, says: "without -distroless"}
- {with: {image: {repository: "clickhouse/clickhouse-server:26.7"}}, path: image.repository, says: the tag is version}
- {with: {image: {repository: "https://registry.example.com/ch"}}, path: image.repository, says: no scheme}
- {with: {image: {repository: ""}}, path: image.repository, says: not an image repository}
- {with: {image: {digest: abc}}, path: image.digest, says: 64 hex digits}
- {with: {image: {pullSecrets: [My_Login]}}, path: "image.pullSecrets[0]", says: not a Kubernetes name}

# Sizes and durations
- {with: {storage: {size: 100GB}}, path: storage.size, says: write 100G or 100Gi}
- {with: {storage: {size: 2 tib}}, path: storage.size, says: write 2T or 2Ti}
- {with: {storage: {size: 100m}}, path: storage.size, says: too small to be meant}
- {with: {storage: {size: 100}}, path: storage.size, says: too small to be meant}
- {with: {storage: {size: -5Gi}}, path: storage.size, says: not a Kubernetes quantity}
- {with: {storage: {size: "1,5Gi"}}, path: storage.size, says: not a Kubernetes quantity}
- {with: {storage: {size: "1e999999999"}}, path: storage.size, says: not a Kubernetes quantity}
- {with: {podResources: {limits: {memory: 512m}}}, path: podResources.limits.memory, says: too small to be meant}
- {with: {podResources: {requests: {cpus: 1}}}, path: podResources.requests.cpus, says: "Did you mean cpu?"}
- {with: {podResources: {requests: {cpu: 2}, limits: {cpu: 1500m}}}, path: podResources.requests.cpu, says: above the limit}
- {with: {timeout: 600}, path: timeout, says: Give a unit}
- {with: {timeout: 1s}, path: timeout, says: too short}

# Names
- {with: {name: analytics-production-eu-central-one}, path: name, says: room for 34}
- {with: {name: analytics-production-eu-central-on, shards: 11}, path: name, says: room for 33}
- {with: {name: analytics-production-eu-central, replicas: 2, keeper: {clusterName: a-longer-keeper}}, path: name, says: keeper.clusterName}
- {with: {name: Analytics}, path: name, says: lower-case}
- {with: {name: my.cluster}, path: name, says: not a Kubernetes name}
- {with: {name: ""}, path: name, says: not a Kubernetes name}
- {with: {namespace: obs_prod}, path: namespace, says: not a Kubernetes name}
- {with: {clusterName: 9cluster}, path: clusterName, says: a lower-case letter}
- {with: {clusterName: -cluster}, path: clusterName, says: a lower-case letter}
- {with: {clusterName: Prod}, path: clusterName, says: lower-case}
- {with: {clusterName: my_cluster}, path: clusterName, says: cannot name a cluster}
- {with: {clusterName: "c'; DROP"}, path: clusterName, says: cannot name a cluster}
- {with: {clusterName: ""}, path: clusterName, says: cannot name a cluster}
- {with: {clusterName: sixteen-letters-}, path: clusterName, says: up to 14}
- {with: {clusterName: all-sharded}, path: clusterName, says: makes a cluster named}
- {with: {clusterName: all-replicated}, path: clusterName, says: makes a cluster named}
- {with: {clusterName: all-clusters}, path: clusterName, says: makes a cluster named}
- {with: {clusterDomain: "cluster local"}, path: clusterDomain, says: not a Kubernetes name}
- {with: {storage: {size: 10Gi, claimName: Data}}, path: storage.claimName, says: not a Kubernetes name}
- {with: {storage: {size: 10Gi, claimName: chi-data}}, path: storage.claimName, says: could clash}
- {with: {storage: {size: 10Gi, storageClassName: GP3}}, path: storage.storageClassName, says: not a Kubernetes name}
- {with: {labels: {"a b": c}}, path: 'labels["a b"]', says: not a label key}
- {with: {labels: {team: data platform}}, path: labels.team, says: not a label value}
- {with: {labels: {clickhouse.altinity.com/chi: x}}, path: 'labels["clickhouse.altinity.com/chi"]', says: pods are selected}
- {with: {admin: {connectionSecret: {name: analytics-clickhouse-internal}}}, path: admin.connectionSecret.name, says: its own passwords}
- {with: {admin: {connectionSecret: {namespace: Shop}}}, path: admin.connectionSecret.namespace, says: not a Kubernetes name}
- {with: {admin: {connectionSecret: {prefix: 1-}}}, path: admin.connectionSecret.prefix, says: environment variable}
- {with: {operator: clickhouse-operator}, path: operator, says: not an operator's ref}
- {with: {allowChanges: [shards]}, path: "allowChanges[0]", says: not a token}
- {with: {allowChanges: ["*"]}, path: "allowChanges[0]", says: not a token}

# Layout and Keeper
- {with: {shards: 0}, path: shards, says: 1 or more}
- {with: {replicas: -1}, path: replicas, says: 1 or more}
- {with: {shards: 501, replicas: 2}, path: shards, says: "1,000"}
- {with: {shards: 2, replicas: 2000000000}, path: replicas, says: "1,000"}
- {with: {zones: ["us-east-2a, us-east-2b"]}, path: "zones[0]", says: its own entry}
- {with: {replicas: 2, keeper: {replicas: 2}}, path: keeper.replicas, says: an odd number}
- {with: {replicas: 2, keeper: {replicas: 0}}, path: keeper.replicas, says: "1, 3, 5"}
- {with: {replicas: 2, keeper: {replicas: 11}}, path: keeper.replicas, says: "1, 3, 5"}
- {with: {replicas: 2, keeper: {clusterName: "---"}}, path: keeper.clusterName, says: not dashes alone}
- {with: {replicas: 2, keeper: {clusterName: Keeper}}, path: keeper.clusterName, says: lower-case}
- {with: {replicas: 2, keeper: {clusterName: ""}}, path: keeper.clusterName, says: cannot name}
- {with: {replicas: 2, keeper: {clusterName: sixteen-letters-}}, path: keeper.clusterName, says: up to 15}
- {with: {replicas: 2, version: "24.8"}, path: keeper.version, says: 24.10 or later}
- {kind: ClickHouseKeeper, with: {version: "24.9"}, path: version, says: 24.10 or later}
- {with: {replicas: 2, keeper: {version: latest}}, path: keeper.version, says: major.minor}
- {with: {replicas: 2, keeper: {storage: {size: 10GB}}}, path: keeper.storage.size, says: write 10G or 10Gi}
- {with: {replicas: 2, keeper: {settings: {keeper_server/log_storage_path: /tmp}}}, path: keeper.settings, says: off the volume}
- {with: {replicas: 2, keeper: {settings: {keeper_server/server_id: 1}}}, path: keeper.settings, says: who the members are}
- {with: {replicas: 2, keeper: {settings: {keeper_server/tcp_port: 9181}}}, path: keeper.settings, says: how Keeper is reached}
- {with: {keeper: {replicas: 3, external: {nodes: [{host: zk}]}}}, path: keeper.replicas, says: Remove one of them}
- {with: {keeper: {external: {nodes: []}}}, path: keeper.external.nodes, says: is empty}
- {with: {keeper: {external: {nodes: [{host: "zk:2181"}]}}}, path: "keeper.external.nodes[0].host", says: its port in port}
- {with: {keeper: {external: {nodes: [{host: "</host><x>"}]}}}, path: "keeper.external.nodes[0].host", says: not a DNS name}
- {with: {keeper: {external: {nodes: [{host: zk, port: 0}]}}}, path: "keeper.external.nodes[0].port", says: not a port}
- {with: {keeper: {external: {nodes: [{host: zk}], root: team}}}, path: keeper.external.root, says: not a path}
- {with: {keeper: {external: {nodes: [{host: zk}], root: "/a<b"}}}, path: keeper.external.root, says: not a path}
- {with: {keeper: {external: {nodes: [{host: zk}], root: /a/../b}}}, path: keeper.external.root, says: not a path}
- {kind: ClickHouseKeeper, with: {version: null}, path: version, says: is required}
- {kind: ClickHouseKeeper, with: {replicas: 4}, path: replicas, says: an odd number}
- {kind: ClickHouseKeeper, with: {clusterName: "-"}, path: clusterName, says: not dashes alone}
- {kind: ClickHouseKeeper, with: {name: coordination-production-eu-central-1}, path: name, says: room for 35}
- {kind: ClickHouseKeeper, with: {settings: {keeper_server: x}}, path: settings.keeper_server, says: is a section}

# Server settings. Each reserved one is also tried as a file, by TestReservedSettings.
- {with: {serverSettings: {path: /tmp/ch}}, path: serverSettings.path, says: off the volume}
- {with: {serverSettings: {merge_tree/allow_remote_fs_zero_copy_replication: true}}, path: serverSettings, says: loses rows}
- {with: {serverSettings: {9lives: 1}}, path: serverSettings, says: not a setting's name}
- {with: {serverSettings: {"a><b": 1}}, path: serverSettings, says: not a setting's name}
- {with: {serverSettings: {merge_tree//x: 1}}, path: serverSettings, says: not a setting's name}
- {with: {serverSettings: {/path: 1}}, path: serverSettings, says: not a setting's name}
- {with: {serverSettings: {merge_tree.max_parts: 1}}, path: serverSettings, says: one / between levels}
- {with: {serverSettings: {merge_tree: {max_parts_in_total: 1}}}, path: serverSettings.merge_tree, says: one path}
- {with: {serverSettings: {merge_tree: 1}}, path: serverSettings.merge_tree, says: is a section}
- {with: {serverSettings: {listen_host: [a, b]}}, path: serverSettings.listen_host, says: is a list}
- {with: {serverSettings: {logger: 1, logger/level: trace}}, path: serverSettings, says: lies inside logger}
- {with: {serverSettings: {display_name: "a\x01b"}}, path: serverSettings.display_name, says: U+0001}
- {with: {serverSettings: {display_name: _remove_}}, path: serverSettings.display_name, says: remove the setting}
- {with: {serverSettings: {mark_cache_size: 9007199254740992}}, path: serverSettings.mark_cache_size, says: Quote it}
- {with: {serverSettings: {mark_cache_size: .inf}}, path: serverSettings.mark_cache_size, says: Quote it}
- {with: {serverSettings: {mark_cache_size: .nan}}, path: serverSettings.mark_cache_size, says: Quote it}

# Files
- {with: {files: {config.d/x.xml: "<clickhouse><path>/tmp/ch/</path></clickhouse>"}}, path: files, says: off the volume}
- {with: {files: {config.d/x.xml: "<yandex><path>/tmp/ch/</path></yandex>"}}, path: files, says: off the volume}
- {with: {files: {config.d/x.xml: "<clickhouse><logger></clickhouse>"}}, path: files, says: not well-formed}
- {with: {files: {config.d/x.xml: "<clickhouse/><clickhouse><path>/tmp</path></clickhouse>"}}, path: files, says: one root}
- {with: {files: {config.d/x.xml: ""}}, path: files, says: would not start}
- {with: {files: {config.d/x.xml: "<config><a/></config>"}}, path: files, says: Make the root}
- {with: {files: {config.d/x.xml: '<clickhouse><merge_tree replace="1"/></clickhouse>'}}, path: files, says: reaches all of that section}
- {with: {files: {config.d/x.xml: '<clickhouse><include incl="x"/></clickhouse>'}}, path: files, says: could bring in}
- {with: {files: {config.d/x.yaml: "path: /tmp"}}, path: files, says: Write it as XML}
- {with: {files: {x.xml: <clickhouse/>}}, path: files, says: not a place for a file}
- {with: {files: {config.d/../x.xml: <clickhouse/>}}, path: files, says: not a place for a file}
- {with: {files: {config.d/system-logs.xml: <clickhouse/>}}, path: files, says: Choose another}
- {with: {files: {config.d/pulumi-start.sh: "true"}}, path: files, says: Choose another}
- {with: {files: {users.d/x.xml: "<clickhouse><users><default><password/></default></users></clickhouse>"}}, path: files, says: users/default}

# System logs and probes
- {with: {systemLogs: {tables: {metrics_log: {}}}}, path: systemLogs.tables.metrics_log, says: "Did you mean metric_log?"}
- {with: {systemLogs: {tables: {text_log: {settings: {storage_policy: x}}}}}, path: systemLogs.tables.text_log.settings, says: systemLogs.storagePolicy}
- {with: {systemLogs: {tables: {text_log: {settings: {"a = 1, b": 2}}}}}, path: systemLogs.tables.text_log.settings, says: not a setting's name}
- {with: {systemLogs: {tables: {text_log: {settings: {index_granularity: 1e300}}}}}, path: systemLogs.tables.text_log.settings, says: Quote it}
- {with: {systemLogs: {tables: {text_log: {retentionDays: 0}}}}, path: systemLogs.tables.text_log.retentionDays, says: 1 or more}
- {with: {systemLogs: {retentionDays: 99999}}, path: systemLogs.retentionDays, says: 25 years}
- {with: {systemLogs: {ttl: "event_date SETTINGS disk = 'x'"}}, path: systemLogs.ttl, says: not a TTL expression alone}
- {with: {systemLogs: {ttl: event_date, retentionDays: 3}}, path: systemLogs.ttl, says: Keep one}
- {with: {systemLogs: {ttl: false}}, path: systemLogs.ttl, says: not text}
- {with: {systemLogs: {retentionDays: 3, manageRetention: false}}, path: systemLogs.retentionDays, says: has no effect}
- {with: {systemLogs: {storagePolicy: s3_main}}, path: systemLogs.storagePolicy, says: has no policy}
- {with: {probes: {startup: {periodSeconds: 0}}}, path: probes.startup.periodSeconds, says: 1 or more}
- {with: {probes: {liveness: {successThreshold: 2}}}, path: probes.liveness.successThreshold, says: only 1}

# Storage in a bucket
- {with: {storage: &in-s3 {mode: s3, size: 50Gi, cache: {size: 9Gi}}}, path: objectStore, says: is required}
- {with: {backup: {schedule: "@daily"}}, path: objectStore, says: is required}
- {with: {objectStore: &s3 {bucket: acme-data, region: us-east-2, auth: &keys {secretRef: {name: keys}}}, storage: {mode: s3, size: 50Gi}}, path: storage.cache.size, says: is required}
- {with: {objectStore: *s3, storage: {<<: *in-s3, cache: {size: 50Gi}}}, path: storage.cache.size, says: Use 46080Mi or less}
- {with: {objectStore: *s3, storage: {<<: *in-s3, cache: {size: 9Gi, path: /tmp/cache}}}, path: storage.cache.path, says: on the volume}
- {with: {objectStore: *s3, storage: {<<: *in-s3, diskType: s3_plain_rewritable}, replicas: 2}, path: replicas, says: cannot replicate}
- {with: {objectStore: *s3, storage: {<<: *in-s3, diskType: s3_plain_rewritable}, version: "25.7"}, path: version, says: 25.8 or later}
- {with: {objectStore: *s3, storage: {<<: *in-s3, diskType: s3_plain_rewritable, mode: tiered}}, path: storage.diskType, says: would hide}
- {with: {objectStore: *s3, storage: {<<: *in-s3, prefix: "it's"}}, path: storage.prefix, says: not a prefix}
- {with: {objectStore: *s3, storage: {<<: *in-s3, prefix: "a/../b"}}, path: storage.prefix, says: not a prefix}
- {with: {objectStore: *s3, storage: {<<: *in-s3, prefix: "*"}}, path: storage.prefix, says: not a prefix}
- {with: {objectStore: *s3, storage: {<<: *in-s3, prefix: /}}, path: storage.prefix, says: not a prefix}
- {with: {objectStore: *s3, storage: {<<: *in-s3, policyName: s3-main}}, path: storage.policyName, says: cannot name}
- {with: {objectStore: *s3, storage: {<<: *in-s3, policyName: default}}, path: storage.policyName, says: cannot name}
- {with: {objectStore: *s3, storage: {<<: *in-s3, moveFactor: 0.2}}, path: storage.moveFactor, says: unless storage.mode is tiered}
- {with: {objectStore: *s3, storage: {<<: *in-s3, mode: tiered, moveFactor: 20}}, path: storage.moveFactor, says: less than 1}
- {with: {storage: {size: 10Gi, cache: {size: 5Gi}}}, path: storage.cache, says: has no effect}
- {with: {objectStore: {<<: *s3, region: us-east-2a}}, path: objectStore.region, says: not an AWS region}
- {with: {objectStore: {bucket: acme-data, auth: *keys}}, path: objectStore.region, says: is required}
- {with: {objectStore: {<<: *s3, bucket: Acme_Data}}, path: objectStore.bucket, says: not a bucket's name}
- {with: {objectStore: {<<: *s3, bucket: a..b}}, path: objectStore.bucket, says: not a bucket's name}
- {with: {objectStore: {<<: *s3, bucket: 192.0.2.1}}, path: objectStore.bucket, says: not a bucket's name}
- {with: {objectStore: {<<: *s3, bucket: acme/data}}, path: objectStore.bucket, says: goes in prefix}
- {with: {objectStore: {<<: *s3, endpoint: "minio:9000"}}, path: objectStore.endpoint, says: "https://"}
- {with: {objectStore: {<<: *s3, endpoint: "http://a:b@minio"}}, path: objectStore.endpoint, says: no login}
- {with: {objectStore: {<<: *s3, endpoint: "http://minio/other"}}, path: objectStore.endpoint, says: bucket or path}
- {with: {objectStore: {<<: *s3, endpoint: "http://minio", createBucket: true}}, path: objectStore.createBucket, says: another store}
- {with: {objectStore: {<<: *s3, kmsKeyArn: alias/data}}, path: objectStore.kmsKeyArn, says: "key/<id>"}
- {with: {objectStore: {<<: *s3, role: {name: a}}}, path: objectStore.role, says: no role is created}
- {with: {objectStore: {<<: *s3, auth: {}}}, path: objectStore.auth, says: exactly one}
- {with: {objectStore: {<<: *s3, auth: {secretRef: {name: keys}, podIdentity: {clusterName: a}}}}, path: objectStore.auth, says: exactly one}
- {with: {objectStore: {<<: *s3, auth: {secretRef: {name: keys, accessKeyId: AKIA}}}}, path: objectStore.auth.secretRef.accessKeyId, says: not an input}
- {with: {objectStore: {<<: *s3, auth: {irsa: {}}}}, path: objectStore.auth.irsa, says: either roleArn}
- {with: {objectStore: {<<: *s3, auth: {irsa: {roleArn: clickhouse}}}}, path: objectStore.auth.irsa.roleArn, says: not an ARN}
- {with: {objectStore: {<<: *s3, auth: {irsa: {oidcProviderArn: "https://oidc.example.com"}}}}, path: objectStore.auth.irsa.oidcProviderArn, says: not an ARN}
- {with: {objectStore: {<<: *s3, region: cn-north-1, auth: {irsa: {roleArn: "arn:aws:iam::123456789012:role/a"}}}}, path: objectStore.auth.irsa.roleArn, says: "arn:aws-cn:"}
- {with: {objectStore: {<<: *s3, auth: {podIdentity: {clusterName: "arn:aws:eks:a"}}}}, path: objectStore.auth.podIdentity.clusterName, says: not its ARN}
- {with: {version: "24.8", objectStore: {<<: *s3, auth: {podIdentity: {clusterName: a}}}}, path: version, says: 25.7 or later}

# Backup and restore
- {with: {objectStore: *s3, shards: 2, keeper: {enabled: false}, backup: {schedule: "0 2 * * *"}}, path: keeper, says: one host's data}
- {with: {objectStore: *s3, storage: {<<: *in-s3, prefix: ch}, backup: {schedule: "0 2 * * *", prefix: ch/backups}}, path: backup.prefix, says: pruning could reach}
- {with: {objectStore: *s3, storage: {<<: *in-s3, prefix: backups/data}, backup: {schedule: "0 2 * * *"}}, path: backup.prefix, says: pruning could reach}
- {with: {objectStore: *s3, backup: {runId: a, fullEvery: 1 month}}, path: backup.fullEvery, says: 7d or 2w}
- {with: {objectStore: *s3, backup: {runId: a, fullEvery: 7}}, path: backup.fullEvery, says: "hours, days or weeks"}
- {with: {objectStore: *s3, backup: {runId: a, fullEvery: 1m}}, path: backup.fullEvery, says: an hour or more}
- {with: {objectStore: *s3, backup: {runId: a, drill: {schedule: weekly}}}, path: backup.drill.schedule, says: not a cron line}
- {with: {objectStore: *s3, backup: {schedule: 2am}}, path: backup.schedule, says: not a cron line}
- {with: {objectStore: *s3, backup: {schedule: "0 0 2 * * *"}}, path: backup.schedule, says: five fields}
- {with: {objectStore: *s3, backup: {schedule: "0 2 30 2 *"}}, path: backup.schedule, says: ever comes due}
- {with: {objectStore: *s3, backup: {schedule: "TZ=UTC"}}, path: backup.schedule, says: in timeZone}
- {with: {objectStore: *s3, backup: {runId: a, timeZone: Berlin}}, path: backup.timeZone, says: not a time zone}
- {with: {objectStore: *s3, backup: {runId: a, prefix: ""}}, path: backup.prefix, says: not a prefix}
- {with: {objectStore: *s3, backup: {runId: a, bucket: x}}, path: backup.bucket, says: not a bucket's name}
- {with: {objectStore: *s3, backup: {runId: a, databases: ["a`; DROP"]}}, path: "backup.databases[0]", says: not one of your databases}
- {with: {objectStore: *s3, backup: {runId: a, databases: [system]}}, path: "backup.databases[0]", says: not one of your databases}
- {with: {objectStore: *s3, backup: {runId: a, databases: []}}, path: backup.databases, says: none or all}
- {with: {objectStore: *s3, backup: {runId: a, retention: {keepLast: 0}}}, path: backup.retention.keepLast, says: 1 or more}
- {with: {objectStore: *s3, backup: {runId: a, pruneImage: amazon/aws-cli}}, path: backup.pruneImage, says: with a tag}
- {with: {objectStore: *s3, restore: {url: "https://example.com/acme-data/backups"}}, path: restore.url, says: in this objectStore}
- {with: {objectStore: *s3, restore: {url: "s3://acme-data"}}, path: restore.url, says: in this objectStore}
- {with: {objectStore: *s3, restore: {url: "s3://acme-data/b/20260131020000-k3x9q2ab"}}, path: restore.url, says: restore.backup}
- {with: {objectStore: *s3, restore: {url: "s3://acme-data/b", backup: yesterday}}, path: restore.backup, says: Write latest}

# The operator
- {kind: ClickHouseOperator, with: {version: 0.27.1}, path: version, says: 0.27.2 or later}
- {kind: ClickHouseOperator, with: {version: "0.27"}, path: version, says: all three numbers}
- {kind: ClickHouseOperator, with: {name: 1st-operator}, path: name, says: Start with a letter}
- {kind: ClickHouseOperator, with: {name: an-operator-whose-name-leaves-no-room-for-the-charts-job}, path: name, says: at most 51}
- {kind: ClickHouseOperator, with: {watchNamespaces: [".*"]}, path: "watchNamespaces[0]", says: not a Kubernetes name}
- {kind: ClickHouseOperator, with: {watchNamespaces: []}, path: watchNamespaces, says: none or all}
- {kind: ClickHouseOperator, with: {watchNamespaces: [a], customValues: {watchNamespaces: [b]}}, path: customValues.watchNamespaces, says: Keep one}
- {kind: ClickHouseOperator, with: {chart: {repository: charts.example.com}}, path: chart.repository, says: "https://"}
- {kind: ClickHouseOperator, with: {chart: {repository: "https://charts.example.com", path: ./chart}}, path: chart.path, says: Keep one}
- {kind: ClickHouseOperator, with: {metrics: {enable: false}}, path: metrics.enable, says: "enabled?"}

# Users
- {with: {users: [{name: a/networks, grants: []}]}, path: "users[0].name", says: not a name}
- {with: {users: [{name: first.last, grants: []}]}, path: "users[0].name", says: not a name}
- {with: {users: [{name: clickhouse_operator, grants: []}]}, path: "users[0].name", says: belongs to the operator}
- {with: {users: [{name: pulumi_jobs, grants: []}]}, path: "users[0].name", says: belongs to the operator or to this package}
- {with: {users: [{name: default, grants: []}]}, path: "users[0].name", says: the cluster's admin}
- {with: {users: [{name: admin, grants: []}]}, path: "users[0].name", says: the cluster's admin}
- {with: {users: [{grants: []}]}, path: "users[0].name", says: is required}
- {with: {users: [{name: app, grants: []}, {name: app, grants: []}]}, path: "users[1].name", says: "also the name of users[0]"}
- {with: {users: [{name: app_ro, grants: []}, {name: App-ro, grants: []}]}, path: "users[1].connectionSecret.name", says: "also the Secret of users[0].connectionSecret"}
- {with: {users: [{name: app, passwordSecretRef: {name: analytics-user-app, key: p}, grants: []}]}, path: "users[0].connectionSecret.name", says: passwordSecretRef}
- {with: {users: [{name: app-ro, passwordSecretRef: {name: a, key: p}, grants: []}, {name: appro, passwordSecretRef: {name: b, key: p}, grants: []}]}, path: "users[1].name", says: one environment variable}
- {with: {users: [{name: app, grants: []}], files: {users.d/a.xml: <clickhouse><users><app/></users></clickhouse>}}, path: "users[0].name", says: also declared in files}
- {with: {users: [{name: app, password: "", grants: []}]}, path: "users[0].password", says: is too short}
- {with: {users: [{name: app, password: "äöüäöüä\n", grants: []}]}, path: "users[0].password", says: 8 to 256 characters}
- {with: {users: [{name: app, password: "two\nlines of it", grants: []}]}, path: "users[0].password", says: a line break}
- {with: {users: [{name: app, password: long enough, passwordSecretRef: {name: a, key: p}, grants: []}]}, path: "users[0].passwordSecretRef", says: a second password}
- {with: {users: [{name: app, passwordSha256Hex: abc, grants: []}]}, path: "users[0].passwordSha256Hex", says: 64 hex digits}
- {with: {admin: {passwordSha256Hex: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}}, path: admin.passwordSha256Hex, says: an empty password}
- {with: {users: [{name: app, passwordSecretRef: {name: a, key: a b}, grants: []}]}, path: "users[0].passwordSecretRef.key", says: not a Secret's key}
- {with: {users: [{name: app, networksIp: [], grants: []}]}, path: "users[0].networksIp", says: nowhere or anywhere}
- {with: {users: [{name: app, networksIp: ["10.0.0.0/8, ::1"], grants: []}]}, path: "users[0].networksIp[0]", says: its own entry}
- {with: {users: [{name: app, grants: ["SELECT ON a.*"]}]}, path: "users[0].grants[0]", says: a whole statement}
- {with: {users: [{name: app, database: a.b, grants: []}]}, path: "users[0].database", says: not a database's name}
- {with: {users: [{name: app, profile: report, grants: []}], profiles: {reports: {}}}, path: "users[0].profile", says: "did you mean reports?"}
- {with: {users: [{name: app, quota: hourly, grants: []}]}, path: "users[0].quota", says: is not in quotas}
- {with: {users: [{name: app, settings: {profile: readonly}, grants: []}]}, path: "users[0].settings.profile", says: Move it up}
- {with: {users: [{name: app, connectionSecret: {layout: avien}, grants: []}]}, path: "users[0].connectionSecret.layout", says: "aiven?"}
- {with: {admin: {grants: []}}, path: admin.grants, says: is not an input}
- {with: {profiles: {pulumi_jobs: {readonly: 1}}}, path: profiles.pulumi_jobs, says: Use another name}
- {with: {quotas: {hourly: {queries: 5}}}, path: quotas.hourly, says: has no duration}
- {with: {quotas: {hourly: {duration: 1h}}}, path: quotas.hourly.duration, says: no unit}
- {with: {quotas: {hourly: {duration: 60, querys: 5}}}, path: quotas.hourly.querys, says: "queries?"}
- {with: {replicateTables: true}, path: replicateTables, says: "keeper.enabled: true"}
- {with: {replicateSqlUsers: true}, path: replicateSqlUsers, says: "keeper.enabled: true"}
- {kind: ClickHouseUser, with: {cluster: operator.v1.e30}, path: cluster, says: not a cluster's ref}
- {kind: ClickHouseUser, with: {name: admin}, path: name, says: the cluster's admin}
- {kind: ClickHouseUser, with: {name: default}, path: name, says: the cluster's admin}
- {kind: ClickHouseUser, with: {name: clickhouse_operator}, path: name, says: the cluster's admin}
- {kind: ClickHouseUser, with: {password: tiny}, path: password, says: 8 to 256}
- {kind: ClickHouseUser, with: {password: long enough, passwordSource: {name: a, key: p}}, path: passwordSource, says: a second password}
- {kind: ClickHouseUser, with: {passwordSource: {name: a, key: p}, connectionSecret: {name: a}}, path: passwordSource, says: only written}

# Databases and statements
- {with: {replicas: 2, databases: [{name: events}]}, path: "databases[0].engine", says: ON CLUSTER and the CLUSTER grant}
- {with: {databases: [{name: events, engine: Replicated}]}, path: "databases[0].engine", says: needs a Keeper}
- {with: {replicas: 2, databases: [{name: default, engine: Replicated}]}, path: "databases[0].engine", says: as Atomic}
- {with: {databases: [{name: "a`b"}]}, path: "databases[0].name", says: not a database's name}
- {with: {databases: [{name: system}]}, path: "databases[0].name", says: belongs to ClickHouse}
- {with: {databases: [{name: a}, {name: a}]}, path: "databases[1].name", says: listed twice}
- {kind: ClickHouseSchema, with: {statements: [SELECT 1, "SELECT 1;\r\n"]}, path: "statements[1]", says: "the same as statements[0]"}
- {kind: ClickHouseSchema, with: {database: events}, path: directory, says: "is required, unless there are statements"}
- {kind: ClickHouseSchema, with: {directory: testdata, statements: [SELECT 1]}, path: directory, says: cannot go together with statements}
- {kind: ClickHouseSchema, with: {directory: absent}, path: directory, says: "cannot be read as a folder: no such file"}
- {kind: ClickHouseSchema, with: {statements: ["SELECT 'a"]}, path: "statements[0]", says: line 1 opens a string}
- {kind: ClickHouseSchema, with: {statements: ["-- +goose Up\nCREATE TABLE a (n Int)", "-- +goose Down\nDROP TABLE a"]}, path: "statements[1]", says: starts the Down part}
- {kind: ClickHouseSchema, with: {statements: ["CREATE TABLE a (n Int);\n-- migrate:down", DROP TABLE a]}, path: "statements[0]", says: Down part}
- {kind: ClickHouseSchema, with: {statements: [";"]}, path: "statements[0]", says: is empty}
- {kind: ClickHouseSchema, with: {database: "a'", statements: [SELECT 1]}, path: database, says: not a database's name}
- {kind: ClickHouseSchema, with: {statements: ["INSERT INTO a VALUES ('--'); DROP TABLE b"]}, path: "statements[0]", says: more than one statement}

# Pods
- {with: {pod: {toleration: []}}, path: pod.toleration, says: "tolerations?"}
- {with: {pod: {tolerations: [{key: a, efect: NoSchedule}]}}, path: "pod.tolerations[0].efect", says: "effect?"}
- {with: {pod: {affinity: {nodeAffinity: {requiredDuringScheduling: {}}}}}, path: pod.affinity.nodeAffinity.requiredDuringScheduling, says: "IgnoredDuringExecution?"}
- {with: {pod: {volumes: [{name: a, configMap: {name: a, item: []}}]}}, path: "pod.volumes[0].configMap.item", says: "items?"}
- {with: {pod: {initContainers: [{name: a, Image: b}]}}, path: "pod.initContainers[0].Image", says: "image?"}
- {with: {pod: {volumes: [{name: a, emptyDir: {sizeLimit: 1GB}}]}}, path: "pod.volumes[0].emptyDir.sizeLimit", says: Quantity}
- {with: {pod: {securityContext: {runAsUser: root}}}, path: pod.securityContext.runAsUser, says: a whole number}
- {with: {pod: {env: [{name: A, value: 1.10}]}}, path: "pod.env[0].value", says: in quotes}
- {with: {pod: {env: [{name: CLICKHOUSE_CONFIG, value: /a.xml}]}}, path: "pod.env[0].name", says: Use another name}
- {with: {pod: {volumes: [{name: data, emptyDir: {}}]}}, path: "pod.volumes[0].name", says: the data volume}
- {with: {pod: {volumeMounts: [{name: a, mountPath: /var/lib/clickhouse/}]}}, path: "pod.volumeMounts[0].mountPath", says: would hide data}
- {with: {pod: {volumeMounts: [{name: a, mountPath: /var/lib/clickhouse/tmp/../store}]}}, path: "pod.volumeMounts[0].mountPath", says: would hide data}
- {with: {pod: {volumeMounts: [{name: a, mountPath: /etc/clickhouse-server/config.d/a.xml}]}}, path: "pod.volumeMounts[0].mountPath", says: goes in files}
- {with: {pod: {volumeMounts: [{name: data, mountPath: /data}]}}, path: "pod.volumeMounts[0].name", says: the data volume}
- {with: {pod: {labels: {clickhouse.altinity.com/ready: "yes"}}}, path: pod.labels, says: Use another key}
- {with: {pod: {serviceAccountName: a}, objectStore: {bucket: abc, region: us-east-2, auth: {podIdentity: {clusterName: a}}}, backup: {runId: a}}, path: pod.serviceAccountName, says: objectStore.auth}
- {with: {replicas: 2, keeper: {pod: {tolerations: [{kee: a}]}}}, path: "keeper.pod.tolerations[0].kee", says: "key?"}

# Network and monitoring
- {with: {service: {name: 1st}}, path: service.name, says: a letter first}
- {with: {service: {name: keeper-analytics}}, path: service.name, says: other Services}
- {with: {service: {type: loadbalancer}}, path: service.type, says: "LoadBalancer?"}
- {with: {service: {loadBalancerSourceRanges: [10.0.0.0/8]}}, path: service.loadBalancerSourceRanges, says: limits nothing}
- {with: {service: {type: LoadBalancer, loadBalancerSourceRanges: [10.1.2.3/8]}}, path: "service.loadBalancerSourceRanges[0]", says: 10.1.2.3 or 10.0.0.0/8}
- {with: {version: "24.3", keeper: {external: {nodes: [{host: a}]}}, tls: {secretName: a, required: true}, databases: [{name: a, engine: Replicated}]}, path: "databases[0].engine", says: before 24.6}
- {with: {tls: {required: true}}, path: tls.secretName, says: is required}
- {with: {networkPolicy: {enabled: true, allowFrom: [{}]}}, path: "networkPolicy.allowFrom[0]", says: names nobody}
- {with: {monitoring: {dashboard: {enabled: true, labels: {"a b": c}}}}, path: 'monitoring.dashboard.labels["a b"]', says: label}
- {with: {jobs: {nodeSelector: {"a b": c}}}, path: 'jobs.nodeSelector["a b"]', says: label}
- {with: {jobs: {resource: {}}}, path: jobs.resource, says: "Did you mean resources?"}
- {with: {openshift: true}, path: openshift, says: "Did you mean openShift?"}
- {with: {monitoring: {serviceMonitor: {interval: 30}}}, path: monitoring.serviceMonitor.interval, says: Give a unit}

# Overrides
- {with: {overrides: {installation: {spec: {defaults: {storageManagement: {reclaimPolicy: Delete}}}}}}, path: "overrides.installation.spec.defaults.storageManagement", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {defaults: null}}}}, path: "overrides.installation.spec.defaults", says: "all of it"}
- {with: {overrides: {installation: {spec: {Defaults: {}}}}}, path: "overrides.installation.spec.Defaults", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {defaults: {templates: {dataVolumeClaimTemplate: a}}}}}}, path: "overrides.installation.spec.defaults.templates.dataVolumeClaimTemplate", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {useTemplates: [{name: a}]}}}}, path: "overrides.installation.spec.useTemplates", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {reconcile: {cleanup: {unknownObjects: {pvc: Delete}}}}}}}, path: "overrides.installation.spec.reconcile.cleanup", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {configuration: {clusters: [{name: cluster, layout: {shardsCount: 1}}]}}}}}, path: "overrides.installation.spec.configuration.clusters[0].layout", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {configuration: {clusters: [{name: second}]}}}}}, path: "overrides.installation.spec.configuration.clusters[0].name", says: "Use cluster"}
- {with: {overrides: {installation: {spec: {configuration: {clusters: {name: cluster}}}}}}, path: "overrides.installation.spec.configuration.clusters", says: "all of it"}
- {with: {overrides: {installation: {spec: {configuration: {zookeeper: {identity: "a:b"}}}}}}, path: "overrides.installation.spec.configuration.zookeeper.identity", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {defaults: {replicasUseFQDN: "yes"}}}}}, path: "overrides.installation.spec.defaults.replicasUseFQDN", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {configuration: {zookeeper: {root: /a}}}}}}, path: "overrides.installation.spec.configuration.zookeeper.root", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {configuration: {settings: {path: /tmp}}}}}}, path: "overrides.installation.spec.configuration.settings.path", says: "off the volume"}
- {with: {overrides: {installation: {spec: {configuration: {settings: null}}}}}, path: "overrides.installation.spec.configuration.settings", says: "all of it"}
- {with: {overrides: {installation: {spec: {configuration: {files: {config.d/a.txt: null}}}}}}, path: "overrides.installation.spec.configuration.files", says: "would remove"}
- {with: {overrides: {installation: {spec: {configuration: {files: {conf.d/a.xml: <clickhouse/>}}}}}}, path: "overrides.installation.spec.configuration.files", says: "not a place"}
- {with: {overrides: {installation: {spec: {configuration: {users: {default/password_sha256_hex: a}}}}}}, path: "overrides.installation.spec.configuration.users", says: "Declare the user"}
- {with: {overrides: {installation: {spec: {templates: {volumeClaimTemplates: [{name: data, reclaimPolicy: Delete}]}}}}}, path: "overrides.installation.spec.templates.volumeClaimTemplates[0].reclaimPolicy", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {templates: {volumeClaimTemplates: [{name: data, spec: {storageClassName: a}}]}}}}}, path: "overrides.installation.spec.templates.volumeClaimTemplates[0].spec.storageClassName", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {templates: {volumeClaimTemplates: [{name: data, metadata: {labels: {clickhouse.altinity.com/reclaimPolicy: Delete}}}]}}}}}, path: "overrides.installation.spec.templates.volumeClaimTemplates[0].metadata.labels", says: "Use another key"}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, generateName: a}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].generateName", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, zone: {values: [a]}}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].zone", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: default}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].name", says: "Use server"}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {containers: null}}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].spec.containers", says: "main container"}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {containers: [{image: a}]}}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].spec.containers[0].name", says: "is required"}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {containers: [{name: clickhouse, image: a}]}}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].spec.containers[0].image", says: "cannot be overridden"}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {volumes: [{name: data}]}}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].spec.volumes", says: "cannot be overridden"}
- {with: {overrides: {installation: {metadata: {name: a}}}}, path: overrides.installation.metadata.name, says: cannot be overridden}
- {with: {overrides: {installation: {metadata: {annotations: {pulumi.com/skipAwait: "true"}}}}}, path: overrides.installation.metadata.annotations, says: Remove it}
- {with: {replicas: 2, overrides: {keeper: {spec: {configuration: {settings: {keeper_server/storage_path: /tmp}}}}}}, path: overrides.keeper, says: off the volume}

# Values that spec.As cannot convert, and would drop
- {with: {overrides: {installation: {spec: {reconcile: {configMapPropagationTimeout: .nan}}}}}, path: overrides.installation.spec.reconcile.configMapPropagationTimeout, says: NaN is not a finite number}
- {with: {overrides: {installation: {spec: {templates: {serviceTemplates: [{name: a, spec: {ports: [{port: .inf}]}}]}}}}}, path: "overrides.installation.spec.templates.serviceTemplates[0].spec.ports[0].port", says: not a finite number}
- {with: {replicas: 2, overrides: {keeper: {spec: {configuration: {clusters: [{name: keeper, pdbMaxUnavailable: .nan}]}}}}}, path: "overrides.keeper.spec.configuration.clusters[0].pdbMaxUnavailable", says: not a finite number}
- {with: {pod: {tolerations: [{key: a, tolerationSeconds: .nan}]}}, path: "pod.tolerations[0].tolerationSeconds", says: NaN does not belong here}
- {with: {pod: {affinity: {nodeAffinity: '{"requiredDuringScheduling": {}}'}}}, path: pod.affinity.nodeAffinity, says: Write keys with values}
- {with: {overrides: {installation: {metadata: {annotations: '{"a": "b"}'}}}}, path: overrides.installation.metadata.annotations, says: Write keys with values}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, metadata: {labels: '{"a": "b"}'}}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].metadata.labels", says: Write keys with values}
- {with: {overrides: {installation: {spec: {defaults: {templates: {logVolumeClaimTemplate: logs}}, templates: {volumeClaimTemplates: [{name: logs, spec: '{"accessModes": []}'}]}}}}}, path: "overrides.installation.spec.templates.volumeClaimTemplates[0].spec", says: Write keys with values}
- {with: {overrides: {installation: {spec: {defaults: {templates: {logVolumeClaimTemplate: {name: logs}}}}}}}, path: overrides.installation.spec.defaults.templates.logVolumeClaimTemplate, says: "as text"}

# What is generated for other inputs, and disks of one's own
- {with: {serverSettings: {macros/replica: a}}, path: serverSettings, says: is generated}
- {with: {serverSettings: {macros/uuid: a}}, path: serverSettings, says: one path in Keeper}
- {with: {clusterName: main, serverSettings: {remote_servers/main/secret: a}}, path: serverSettings, says: the operator generates}
- {with: {tls: {secretName: a, required: true}, serverSettings: {mysql_port: 3306}}, path: serverSettings.mysql_port, says: plain port}
- {with: {tls: {secretName: a}, serverSettings: {openSSL/server/certificateFile: /a}}, path: serverSettings, says: generated for tls}
- {with: {monitoring: {enabled: true}, serverSettings: {prometheus/port: 1}}, path: serverSettings, says: generated for monitoring}
- {with: {systemLogs: {tables: {text_log: {enabled: false}}}, serverSettings: {text_log/level: fatal}}, path: serverSettings, says: would switch on}
- {with: {files: {config.d/a.xml: '<clickhouse><text_log remove="1"/></clickhouse>'}}, path: files, says: Use systemLogs}
- {with: {files: {config.d/a.xml: '<clickhouse><macros replace="1"/></clickhouse>'}}, path: files, says: reaches all of that section}
- {with: {serverSettings: {storage_configuration/disks/fast/path: /mnt/fast/}}, path: serverSettings, says: a restart loses them}
- with:
    files: {config.d/a.xml: <clickhouse><storage_configuration><disks><fast><path>/mnt/a/</path></fast></disks></storage_configuration></clickhouse>}
    pod: {volumes: [{name: a, emptyDir: {}}], volumeMounts: [{name: a, mountPath: /mnt}]}
  path: files
  says: a restart loses them
- {with: {serverSettings: {kafka/sasl_password: {valueFrom: {secretKeyRef: {name: a, key: b}}}}}, path: serverSettings, says: secretRefs in namedCollections}
- {with: {overrides: {installation: {spec: {defaults: {templates: {logVolumeClaimTemplate: data}}}}}}, path: overrides.installation.spec.defaults, says: is the data volume}

# Roles, filters and collections
- {with: {users: [{name: app, roles: [raeder]}], roles: {reader: {}}}, path: "users[0].roles[0]", says: is not in roles}
- {with: {roles: {a.b: {}}}, path: roles, says: not a name}
- {with: {roles: {reader: {grants: [SELECT]}}}, path: "roles.reader.grants[0]", says: not a grant}
- {with: {roles: {reader: {}}, files: {users.d/a.xml: <clickhouse><roles><reader/></roles></clickhouse>}}, path: roles.reader, says: also declared in files}
- {kind: ClickHouseUser, with: {roles: ["a`, b"]}, path: "roles[0]", says: not a name}
- {with: {users: [{name: app, rowFilters: {shop.orders: " ;\r\n"}, grants: []}]}, path: "users[0].rowFilters", says: would show every row}
- {kind: ClickHouseUser, with: {rowFilters: {shop.orders: ""}}, path: rowFilters, says: would show every row}
- {kind: ClickHouseUser, with: {rowFilters: {orders: x > 1}}, path: rowFilters, says: database.table}
- {kind: ClickHouseUser, with: {rowFilters: {shop.*: x > 1}}, path: rowFilters, says: no wildcard}
- {kind: ClickHouseUser, with: {rowFilters: {a.b.c: x > 1}}, path: rowFilters, says: backticks}
- {kind: ClickHouseUser, with: {rowFilters: {a.b: x > 1, "`a`.b": x > 2}}, path: rowFilters, says: has a filter already}
- {with: {namedCollections: {pulumi_cluster: {values: {a: 1}}}}, path: namedCollections.pulumi_cluster, says: Use another name}
- {with: {namedCollections: {a: {}}}, path: namedCollections.a, says: has no keys}
- {with: {namedCollections: {a: {values: {"a b": 1}}}}, path: namedCollections.a.values, says: not a key}
- {with: {namedCollections: {a: {values: {url: x, k.p: 1}, secretRefs: {k/p: {name: s, key: k}}}}}, path: namedCollections.a.secretRefs, says: given twice}
- {with: {namedCollections: {a: {values: {url: x}}}, serverSettings: {named_collections/a/b: 1}}, path: namedCollections.a, says: also declared}

# The store's address, and the issuer
- {with: {objectStore: {<<: *s3, endpoint: "https://minio.example.com", addressing: virtualHosted}}, path: objectStore.addressing, says: Use path}
- {with: {objectStore: {<<: *s3, bucket: acme.data, addressing: virtualHosted}}, path: objectStore.bucket, says: Set objectStore.addressing to path}
- {with: {objectStore: {<<: *s3, addressing: virtual}}, path: objectStore.addressing, says: virtualHosted}
- {with: {objectStore: {<<: *s3, ca: {secretName: a, key: "-----BEGIN CERTIFICATE"}}}, path: objectStore.ca.key, says: name of a key}
- {with: {objectStore: {<<: *s3, endpoint: "https://s3.example.com"}, restore: {url: "https://abc.s3.example.com.other.net/a"}}, path: restore.url, says: not a place}
- {with: {tls: {secretName: a, issuerRef: {name: a, kind: Vault}}}, path: tls.issuerRef.kind, says: ClusterIssuer}
- {with: {shards: 201, tls: {secretName: a, issuerRef: {name: a}}}, path: tls.issuerRef, says: 200 hosts}
- {with: {pod: {containerSecurityContext: {readOnlyRootFilesystem: true}}}, path: pod.containerSecurityContext.readOnlyRootFilesystem, says: "write to /tmp, so"}
- {with: {pod: {containerSecurityContext: {readOnlyRootFilesystem: true}, volumes: [{name: a, emptyDir: {}}], volumeMounts: [{name: a, mountPath: /tmp/a}]}}, path: pod.containerSecurityContext, says: Mount an emptyDir}
- {with: {pod: {volumes: [{name: a, emptyDir: {}}], volumeMounts: [{name: a, mountPath: /tmp/, readOnly: true}]}}, path: "pod.volumeMounts[0]", says: makes /tmp read-only}
- {with: {pod: {volumes: [{name: a, configMap: {name: a}}], volumeMounts: [{name: a, mountPath: /dev/shm}]}}, path: "pod.volumeMounts[0]", says: makes /dev/shm read-only}
- {with: {overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {containers: [{name: clickhouse, securityContext: {readOnlyRootFilesystem: true}}]}}]}}}}}, path: "overrides.installation.spec.templates.podTemplates[0].spec.containers[0].securityContext.readOnlyRootFilesystem", says: write to /tmp}
- {with: {keeper: {enabled: true, pod: {containerSecurityContext: {readOnlyRootFilesystem: true}}}}, path: keeper.pod.containerSecurityContext, says: /tmp and /var/log/clickhouse-keeper}
- {kind: ClickHouseKeeper, with: {pod: {containerSecurityContext: {readOnlyRootFilesystem: true}, volumes: [{name: a, emptyDir: {}}], volumeMounts: [{name: a, mountPath: /tmp}]}}, path: pod.containerSecurityContext, says: write to /var/log/clickhouse-keeper}
- {with: {replicas: 2, probes: {readiness: {enabled: false}}}, path: replicateSqlUsers, says: "add replicateSqlUsers: false"}
- {with: {replicas: 2, serverSettings: {zookeeper/identity: "a:b"}}, path: replicateSqlUsers, says: identitySecretRef}
- {with: {files: {users.d/a.xml: <clickhouse><users><a><no_password/></a></users></clickhouse>}}, path: 'files["users.d/a.xml"]', says: every right}
