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
- with: {users: [{name: app, passwordSecretRef: {name: mine, key: password}}]}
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
- {with: {files: {config.d/a.xml: "[<http_handlers><rule><url>/a</url><handler><type>dynamic_query_handler</type></handler></rule></http_handlers>]"}}, refused: "does not answer the probes .*404.*<defaults/>"}
- {with: {serverSettings: {top_level_domains_lists/mine: absent.dat}}, refused: "serverSettings or files: .*absent.dat"}
- {with: {files: {users.d/a.xml: "[<profiles><default><max_thread>1</max_thread></default></profiles>]"}}, refused: "users, .*: .*max_thread"}
- {with: {files: {users.d/a.xml: "[<users><lost><profile>default</profile></lost></users>]"}}, refused: "users, .*: .*lost"}
- {with: {profiles: {default: {custom_tenant: "'a'"}}}, refused: "users, .*: .*custom_tenant"}
- {with: {profiles: {reports: {max_block_size: large}}}, refused: "users, .*: .*large"}
- {with: {users: [{name: app, grants: ["GRANT SELEKT ON *.*"]}]}, refused: "users, .*: .*Syntax error"}
- {with: {systemLogs: {ttl: event_date + INTERVAL 1 FORTNIGHT}}, refused: "systemLogs: .*Syntax error"}
- {with: {systemLogs: {ttl: absent + INTERVAL 1 DAY}}, refused: "systemLogs: .*absent"}
- {with: {systemLogs: {tables: {crash_log: {settings: {granularity: 1}}}}}, refused: "systemLogs: .*granularity"}
- {with: {tls: {secretName: mismatched}}, refused: "tls.secretName: "}

# Where the versions differ
- {with: {profiles: {default: {max_parsing_threads: 2, query_plan_max_limit_for_lazy_materialization: 0}}}, refused: "users, .*: .*lazy_materialization", only: 24.8.4, live: SELECT 1}
- {with: {serverSettings: {merge_tree/min_free_disk_ratio_to_perform_insert: 0.001}}, refused: "serverSettings or files: .*min_free_disk", only: 24.8.4, live: SELECT 1}
