# Each case is tried by the preflight and by a real server, and the two must agree.
# `live` is a query that answers 1 if the server obeys the input. `refused` is the preflight's message, on the versions in `only` or on both.
# In a file, [ and ] stand for <clickhouse> and </clickhouse>.

# What a server takes
- {with: {}, live: SELECT 1}
- with: {serverSettings: {compression/case/method: zstd, logger/level: warning}}
  live: SELECT startsWith(any(default_compression_codec), 'ZSTD') FROM system.parts WHERE table = 'written'
- with: {files: {users.d/a.xml: "[<profiles><default><constraints><max_threads><changeable_in_readonly/></max_threads></constraints></default></profiles>]"}}
  live: SELECT count() FROM system.settings_profile_elements WHERE writability = 'CHANGEABLE_IN_READONLY'
- with: {serverSettings: {custom_settings_prefixes: custom_}, profiles: {default: {custom_tenant: "'a'"}}}
  live: SELECT getSetting('custom_tenant') = 'a'
- with: {serverSettings: {timezone: Asia/Tokyo, merge_tree/max_suspicious_broken_parts: 7, default_database: events}}
  live: SELECT timezone() = 'Asia/Tokyo' AND currentDatabase() = 'events'
- with: {serverSettings: {logger/formatting/type: json, logger/log: /var/log/clickhouse-server/a.log, logger/console: 0}}
  live: SELECT 1
- with: {serverSettings: {max_server_memory_usage_to_ram_ratio: 0.5, default_profile: mine}, profiles: {mine: {max_threads: 3}}}
  live: SELECT getSetting('max_threads') = 3
- with: {files: {config.d/a.xml: "[<query_masking_rules><rule><regexp>a{9}</regexp><replace>b</replace></rule></query_masking_rules><named_collections><a><b>c</b></a></named_collections>]"}}
  live: SELECT count() FROM system.named_collections WHERE name = 'a'
- with: {files: {users.d/a.xml: "[<roles><reader><grants><query>GRANT SELECT ON *.*</query></grants></reader></roles>]"}, users: [{name: app, grants: [GRANT reader]}]}
  live: SELECT count() FROM system.role_grants WHERE user_name = 'app'
- with: {files: {config.d/a.xml: '[<max_connections from_env="LIMIT"/>]'}, pod: {env: [{name: LIMIT, value: 77}]}}
  live: SELECT value = '77' FROM system.server_settings WHERE name = 'max_connections'
- with:
    serverSettings: {top_level_domains_path: /lists/, top_level_domains_lists/mine: password}
    pod: {volumes: [{name: lists, secret: {secretName: mine}}], volumeMounts: [{name: lists, mountPath: /lists}]}
  live: SELECT cutToFirstSignificantSubdomainCustom('a.b.long-enough', 'mine') != ''
- with: {files: {config.d/a.xml: "[<http_handlers><rule><url>/a</url><handler><type>dynamic_query_handler</type></handler></rule><defaults/></http_handlers>]"}}
  live: SELECT 1
- with: {users: [{name: app, passwordSecretRef: {name: mine, key: password}, grants: [GRANT ALL ON *.*]}]}
  live: SELECT count() FROM system.users WHERE name = 'app'
- with: {systemLogs: {ttl: "toDateTime(event_time) + INTERVAL 3 HOUR", tables: {text_log: {enabled: false}, query_log: {settings: {index_granularity: 1024}}}}}
  live: SELECT engine_full LIKE '%toIntervalHour(3)%1024%' FROM system.tables WHERE name = 'query_log'
- with: {tls: {secretName: certificate}, monitoring: {enabled: true}}
  live: SELECT getServerPort('tcp_port_secure') = 9440
- with: {keeper: {enabled: true, replicas: 1, version: "25.8.2"}, replicateSqlUsers: true, serverSettings: {user_defined_zookeeper_path: /functions}}
  live: SELECT count() FROM system.user_directories WHERE type = 'replicated'
- with: {keeper: {enabled: true, replicas: 1, version: "25.8.2"}, files: {config.d/a.xml: '[<display_name from_zk="/zookeeper"/>]'}}
  live: SELECT 1
- with: {storage: {mode: s3, size: 1Gi, cache: {size: 100Mi}}, systemLogs: {pinStorage: false}}
  live: SELECT any(disk_name) LIKE 's3%' FROM system.parts WHERE table = 'written'
- with: {storage: {mode: tiered, size: 1Gi, cache: {size: 100Mi}}, systemLogs: {storagePolicy: tiered, ttl: "event_date + INTERVAL 1 DAY TO VOLUME 's3'"}}
  live: SELECT engine_full LIKE '%TO VOLUME%' FROM system.tables WHERE name = 'query_log'

# What people bring from their own manifests
- with: {serverSettings: {macros/region: eu, remote_servers/other-site/shard/replica/host: far, remote_servers/other-site/shard/replica/port: 9000}}
  live: SELECT getMacro('region') = 'eu' AND uniq(cluster) = 2 FROM system.clusters WHERE cluster IN ('other-site', 'cluster')
- with: {serverSettings: {mysql_port: 3306, tmp_path: /tmp/spill/, prometheus/port: 9100, prometheus/endpoint: /metrics, merge_tree/allow_remote_fs_zero_copy_replication: false}}
  live: SELECT getServerPort('mysql_port') = 3306 AND getServerPort('prometheus.port') = 9100
- with: {keeper: {enabled: true, replicas: 1, version: "25.8.2"}, serverSettings: {zookeeper/session_timeout_ms: 20000}}
  live: SELECT count() > 0 FROM system.zookeeper WHERE path = '/'
- with:
    serverSettings:
      storage_configuration/disks/default/keep_free_space_bytes: 1000
      storage_configuration/disks/cold/path: /var/lib/clickhouse/disks/cold/
      storage_configuration/policies/cold/volumes/a/disk: cold
    systemLogs: {storagePolicy: cold}
  live: SELECT any(disk_name) = 'cold' FROM system.parts WHERE database = 'system'
- with:
    storage: {size: 1Gi}
    files: {config.d/a.xml: "[<storage_configuration><disks><far><type>s3</type><endpoint>http://10.0.0.1:9900/bucket/far/</endpoint><access_key_id>canary-key</access_key_id><secret_access_key>canary-first</secret_access_key></far></disks></storage_configuration>]"}
  live: SELECT is_remote FROM system.disks WHERE name = 'far'
- with: {systemLogs: {tables: {session_log: {enabled: true}, query_thread_log: {retentionDays: 2}, opentelemetry_span_log: {enabled: false}, zookeeper_log: {enabled: false}}}}
  live: SELECT groupArray(name) = ['query_thread_log', 'session_log'] FROM (SELECT name FROM system.tables WHERE match(name, '^(session|query_thread|opentelemetry_span|zookeeper)_log') AND engine_full LIKE '%TTL%' ORDER BY name)
- with: {systemLogs: {tables: {session_log: {enabled: false}, iceberg_metadata_log: {enabled: false}, filesystem_cache_log: {}, filesystem_read_prefetches_log: {}, zookeeper_log: {}}}}
  live: SELECT count() = 3 FROM system.tables WHERE match(name, '^(session|iceberg_metadata|filesystem_cache|filesystem_read_prefetches|zookeeper)_log')
- with: {serverSettings: {text_log/level: fatal, query_log/flush_interval_milliseconds: 1000}}
  live: SELECT count() = 0 FROM system.text_log

# What stops a server, or keeps it from working
- {with: {serverSettings: {logger/level: warn}}, refused: "serverSettings or files: .*log level"}
- {with: {serverSettings: {logger/log: /etc/a/server.log}}, refused: "serverSettings or files: .*/etc/a"}
- {with: {serverSettings: {max_connections: many}}, refused: "serverSettings or files: .*many"}
- {with: {serverSettings: {max_server_memory_usage_to_ram_ratio: most}}, refused: "serverSettings or files: .*most"}
- {with: {serverSettings: {timezone: Mars/Olympus}}, refused: "serverSettings or files: .*Mars/Olympus"}
- {with: {serverSettings: {merge_tree/max_parts: 1}}, refused: "serverSettings or files: .*max_parts"}
- {with: {serverSettings: {merge_tree/index_granularity: 0}}, refused: "serverSettings or files: .*index_granularity"}
- {with: {serverSettings: {replicated_merge_tree/max_parts: 1}}, refused: "serverSettings or files: .*max_parts"}
- {with: {serverSettings: {compression/case/method: zip}}, refused: "serverSettings or files: .*(?i:zip)"}
- {with: {serverSettings: {default_profile: absent}}, refused: "serverSettings or files: .*absent"}
- {with: {serverSettings: {default_password_type: rot13}}, refused: "serverSettings or files: .*default_password_type"}
- {with: {serverSettings: {tmp_policy: absent}}, refused: "serverSettings or files: .*absent"}
- {with: {serverSettings: {user_defined_zookeeper_path: /functions}}, refused: "serverSettings or files: .*(?i:keeper)"}
- {with: {serverSettings: {max_threads: 1}}, refused: "serverSettings: max_threads is a setting of users"}
- {with: {files: {config.d/a.xml: "[<max_memory_usage>1</max_memory_usage>]"}}, refused: "serverSettings or files: .*max_memory_usage"}
- {with: {files: {config.d/a.xml: "[<query_masking_rules><rule><regexp>(</regexp></rule></query_masking_rules>]"}}, refused: "serverSettings or files: .*(?i:regexp|compile)"}
- {with: {files: {config.d/a.xml: "[<encryption_codecs><aes_128_gcm_siv><key>short</key></aes_128_gcm_siv></encryption_codecs>]"}}, refused: "serverSettings or files: .*key"}
- {with: {files: {config.d/a.xml: "[<http_handlers><rule><handler><type>absent</type></handler></rule></http_handlers>]"}}, refused: "does not answer the probes .*absent"}
- {with: {files: {config.d/a.xml: "[<http_handlers><rule><url>/a</url><handler><type>dynamic_query_handler</type></handler></rule></http_handlers>]"}}, refused: "does not answer the probes .*<defaults/>"}
- {with: {serverSettings: {top_level_domains_lists/mine: absent.dat}}, refused: "serverSettings or files: .*absent.dat"}
- {with: {files: {users.d/a.xml: "[<profiles><default><max_thread>1</max_thread></default></profiles>]"}}, refused: "users, .*: .*max_thread"}
- {with: {files: {users.d/a.xml: "[<users><lost><profile>default</profile></lost></users>]"}}, refused: "users, .*: .*lost"}
- {with: {profiles: {default: {custom_tenant: "'a'"}}}, refused: "users, .*: .*custom_tenant"}
- {with: {profiles: {reports: {max_block_size: large}}}, refused: "users, .*: .*large"}
- {with: {users: [{name: app, grants: ["GRANT SELEKT ON *.*"]}]}, refused: "users, .*: .*Syntax error"}
- {with: {roles: {reader: {grants: ["GRANT SELEKT ON *.*"]}}}, refused: "users, .*: .*Syntax error"}
- {with: {serverSettings: {query_log/partition_by: event_date}}, refused: "(systemLogs|serverSettings or files): .*(?i:partition)"}
- {with: {serverSettings: {storage_configuration/policies/cold/volumes/a/disk: absent}}, refused: "serverSettings or files: .*absent"}
- {with: {systemLogs: {ttl: event_date + INTERVAL 1 FORTNIGHT}}, refused: "systemLogs: .*Syntax error"}
- {with: {systemLogs: {ttl: absent + INTERVAL 1 DAY}}, refused: "systemLogs: .*absent"}
- {with: {systemLogs: {tables: {crash_log: {settings: {granularity: 1}}}}}, refused: "systemLogs: .*granularity"}
- {with: {tls: {secretName: mismatched}}, refused: "tls.secretName: "}

# Where the versions differ
- {with: {profiles: {default: {max_parsing_threads: 2, query_plan_max_limit_for_lazy_materialization: 0}}}, refused: "users, .*: .*lazy_materialization", only: 24.8.4, live: SELECT 1}
- {with: {serverSettings: {merge_tree/min_free_disk_ratio_to_perform_insert: 0.001}}, refused: "serverSettings or files: .*min_free_disk", only: 24.8.4, live: SELECT 1}
