apiVersion: v1
data:
  config.d-preflight.xml: |
    <clickhouse>
      <startup_scripts remove="1"/>
      <graphite remove="1"/>
      <dictionaries_lazy_load replace="1">1</dictionaries_lazy_load>
      <s3>
        <pulumi_backup remove="1"/>
        <pulumi_restore remove="1"/>
      </s3>
      <database_disk remove="1"/>
      <storage_configuration>
        <disks>
          <s3 replace="1">
            <type>local_blob_storage</type>
            <path>/var/lib/clickhouse/scratch-s3/</path>
          </s3>
          <s3_cache>
            <max_size replace="1">134217728</max_size>
          </s3_cache>
        </disks>
      </storage_configuration>
      <zookeeper remove="1"/>
      <user_directories>
        <replicated remove="1"/>
      </user_directories>
      <user_defined_zookeeper_path remove="1"/>
      <workload_zookeeper_path remove="1"/>
      <named_collections_storage remove="1"/>
      <allow_experimental_transactions remove="1"/>
    </clickhouse>
  config.d_01-clickhouse-scratch.xml: |
    <clickhouse>
      <listen_host>127.0.0.2</listen_host>
      <listen_host>127.0.0.1</listen_host>
      <listen_try>1</listen_try>
      <macros>
        <cluster>scratch</cluster>
        <installation>scratch</installation>
        <replica>scratch</replica>
        <shard>0</shard>
      </macros>
      <send_crash_reports>
        <enabled>0</enabled>
      </send_crash_reports>
      <query_thread_log remove="1"/>
    </clickhouse>
  config.d_02-pulumi-ddl-hosts.xml: |
    <clickhouse>
      <remote_servers>
        <default replace="1">
          <shard>
            <replica>
              <host from_env="HOSTNAME"/>
              <port>9000</port>
            </replica>
          </shard>
        </default>
      </remote_servers>
      <distributed_ddl>
        <replicas_path>/clickhouse/analytics/task_queue/hosts</replicas_path>
      </distributed_ddl>
    </clickhouse>
  config.d_02-pulumi-defaults.xml: |
    <clickhouse>
      <send_crash_reports>
        <enabled>false</enabled>
      </send_crash_reports>
    </clickhouse>
  config.d_02-pulumi-logger.xml: |
    <clickhouse>
      <logger replace="1">
        <console>1</console>
        <level>information</level>
      </logger>
    </clickhouse>
  config.d_02-pulumi-user-directories.xml: |
    <clickhouse>
      <user_directories>
        <local_directory remove="1"/>
        <users_xml>
          <path>users.xml</path>
        </users_xml>
        <replicated>
          <zookeeper_path>/clickhouse/analytics/access/</zookeeper_path>
        </replicated>
        <local_directory>
          <path>/var/lib/clickhouse/access/</path>
        </local_directory>
      </user_directories>
    </clickhouse>
  config.d_chop-generated-settings.xml: |
    <clickhouse>
      <access_control_improvements>
        <table_engines_require_grant>true</table_engines_require_grant>
      </access_control_improvements>
      <asynchronous_insert_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </asynchronous_insert_log>
      <asynchronous_metric_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </asynchronous_metric_log>
      <backup_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </backup_log>
      <blob_storage_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </blob_storage_log>
      <crash_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </crash_log>
      <error_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </error_log>
      <iceberg_metadata_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </iceberg_metadata_log>
      <merge_tree>
        <storage_policy>s3_main</storage_policy>
      </merge_tree>
      <metric_log>
        <settings>min_bytes_for_wide_part = 1099511627776</settings>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </metric_log>
      <processors_profile_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </processors_profile_log>
      <query_metric_log>
        <settings>min_bytes_for_wide_part = 1099511627776</settings>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </query_metric_log>
      <query_views_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </query_views_log>
      <s3queue_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </s3queue_log>
      <text_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </text_log>
    </clickhouse>
  config.d_pulumi-cluster.xml: |
    <clickhouse>
      <named_collections>
        <pulumi_cluster>
          <cluster_secret from_env="CLICKHOUSE_INTERNODE_CLUSTER_SECRET"/>
        </pulumi_cluster>
      </named_collections>
      <user_directories>
        <local>
          <allow_backup>false</allow_backup>
          <name>pulumi</name>
          <path>/var/lib/clickhouse/pulumi-access/</path>
        </local>
      </user_directories>
    </clickhouse>
  config.d_pulumi-interserver.xml: |
    <clickhouse>
      <interserver_http_credentials>
        <user>interserver</user>
        <password from_env="PULUMI_INTERSERVER_PASSWORD" hide_in_preprocessed="true"/>
      </interserver_http_credentials>
    </clickhouse>
  config.d_pulumi-storage.xml: |
    <clickhouse>
      <storage_configuration>
        <disks>
          <s3>
            <type>s3</type>
            <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/clickhouse/observability/analytics/{shard}/{replica}/</endpoint>
            <region>us-east-2</region>
            <use_environment_credentials>true</use_environment_credentials>
          </s3>
          <s3_cache>
            <cache_on_write_operations>1</cache_on_write_operations>
            <disk>s3</disk>
            <max_size>53687091200</max_size>
            <path>/var/lib/clickhouse/disks/s3_cache/</path>
            <type>cache</type>
          </s3_cache>
        </disks>
        <policies>
          <s3_main>
            <volumes>
              <main>
                <disk>s3_cache</disk>
              </main>
            </volumes>
          </s3_main>
        </policies>
      </storage_configuration>
      <s3>
        <pulumi_backup>
          <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics/</endpoint>
          <region>us-east-2</region>
          <use_environment_credentials>true</use_environment_credentials>
        </pulumi_backup>
      </s3>
    </clickhouse>
  config.d_system-logs.xml: |
    <clickhouse>
      <query_log replace="1">
        <database>system</database>
        <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
        <flush_interval_milliseconds>7500</flush_interval_milliseconds>
        <table>query_log</table>
      </query_log>
      <part_log replace="1">
        <database>system</database>
        <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
        <flush_interval_milliseconds>7500</flush_interval_milliseconds>
        <table>part_log</table>
      </part_log>
      <trace_log replace="1">
        <database>system</database>
        <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
        <flush_interval_milliseconds>7500</flush_interval_milliseconds>
        <table>trace_log</table>
      </trace_log>
      <opentelemetry_span_log replace="1">
        <database>system</database>
        <engine>ENGINE = MergeTree PARTITION BY toYYYYMM(finish_date) ORDER BY (finish_date, finish_time_us) TTL finish_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
        <flush_interval_milliseconds>7500</flush_interval_milliseconds>
        <table>opentelemetry_span_log</table>
      </opentelemetry_span_log>
    </clickhouse>
  users.d_01-clickhouse-scratch.xml: |
    <clickhouse>
      <users>
        <default>
          <password remove="1"/>
        </default>
      </users>
      <profiles>
        <clickhouse_operator/>
      </profiles>
    </clickhouse>
  users.d_02-pulumi-defaults.xml: |
    <clickhouse>
      <profiles>
        <default>
          <default_table_engine>ReplicatedMergeTree</default_table_engine>
          <distributed_foreground_insert>1</distributed_foreground_insert>
          <do_not_merge_across_partitions_select_final>0</do_not_merge_across_partitions_select_final>
          <ignore_on_cluster_for_replicated_access_entities_queries>1</ignore_on_cluster_for_replicated_access_entities_queries>
        </default>
      </profiles>
    </clickhouse>
  users.d_chop-generated-users.xml: |
    <clickhouse>
      <profiles>
        <default>
          <enable_filesystem_cache_on_write_operations>1</enable_filesystem_cache_on_write_operations>
        </default>
        <pulumi_jobs>
          <allow_ddl>1</allow_ddl>
          <async_insert>0</async_insert>
          <constraints>
            <aggregate_functions_null_for_empty>
              <min>0</min>
            </aggregate_functions_null_for_empty>
            <allow_experimental_analyzer>
              <min>0</min>
            </allow_experimental_analyzer>
            <allow_experimental_parallel_reading_from_replicas>
              <min>0</min>
            </allow_experimental_parallel_reading_from_replicas>
            <alter_sync>
              <min>0</min>
            </alter_sync>
            <any_join_distinct_right_table_keys>
              <min>0</min>
            </any_join_distinct_right_table_keys>
            <cast_keep_nullable>
              <min>0</min>
            </cast_keep_nullable>
            <distributed_ddl_task_timeout>
              <min>0</min>
            </distributed_ddl_task_timeout>
            <distributed_foreground_insert>
              <min>0</min>
            </distributed_foreground_insert>
            <empty_result_for_aggregation_by_empty_set>
              <min>0</min>
            </empty_result_for_aggregation_by_empty_set>
            <enable_global_with_statement>
              <min>0</min>
            </enable_global_with_statement>
            <enable_positional_arguments>
              <min>0</min>
            </enable_positional_arguments>
            <engine_file_allow_create_multiple_files>
              <min>0</min>
            </engine_file_allow_create_multiple_files>
            <final>
              <min>0</min>
            </final>
            <format_display_secrets_in_show_and_select>
              <min>0</min>
            </format_display_secrets_in_show_and_select>
            <group_by_use_nulls>
              <min>0</min>
            </group_by_use_nulls>
            <join_use_nulls>
              <min>0</min>
            </join_use_nulls>
            <lightweight_deletes_sync>
              <min>0</min>
            </lightweight_deletes_sync>
            <max_memory_usage>
              <max>9223372036854775807</max>
              <min>0</min>
            </max_memory_usage>
            <max_query_size>
              <min>0</min>
            </max_query_size>
            <mutations_sync>
              <min>0</min>
            </mutations_sync>
            <output_format_json_array_of_rows>
              <min>0</min>
            </output_format_json_array_of_rows>
            <output_format_json_named_tuples_as_objects>
              <min>0</min>
            </output_format_json_named_tuples_as_objects>
            <output_format_json_quote_64bit_floats>
              <min>0</min>
            </output_format_json_quote_64bit_floats>
            <output_format_json_quote_64bit_integers>
              <min>0</min>
            </output_format_json_quote_64bit_integers>
            <output_format_json_quote_decimals>
              <min>0</min>
            </output_format_json_quote_decimals>
            <output_format_tsv_crlf_end_of_line>
              <min>0</min>
            </output_format_tsv_crlf_end_of_line>
            <prefer_column_name_to_alias>
              <min>0</min>
            </prefer_column_name_to_alias>
            <s3_create_new_file_on_insert>
              <min>0</min>
            </s3_create_new_file_on_insert>
            <s3_throw_on_zero_files_match>
              <min>0</min>
            </s3_throw_on_zero_files_match>
            <select_sequential_consistency>
              <min>0</min>
            </select_sequential_consistency>
            <show_table_uuid_in_table_create_query_if_not_nil>
              <min>0</min>
            </show_table_uuid_in_table_create_query_if_not_nil>
            <skip_unavailable_shards>
              <min>0</min>
            </skip_unavailable_shards>
            <splitby_max_substrings_includes_remaining_string>
              <min>0</min>
            </splitby_max_substrings_includes_remaining_string>
            <transform_null_in>
              <min>0</min>
            </transform_null_in>
            <wait_for_async_insert>
              <min>0</min>
            </wait_for_async_insert>
          </constraints>
          <dialect>clickhouse</dialect>
          <extremes>0</extremes>
          <force_index_by_date>0</force_index_by_date>
          <force_optimize_projection>0</force_optimize_projection>
          <force_optimize_skip_unused_shards>0</force_optimize_skip_unused_shards>
          <force_primary_key>0</force_primary_key>
          <http_write_exception_in_output_format>0</http_write_exception_in_output_format>
          <implicit_transaction>0</implicit_transaction>
          <limit>0</limit>
          <log_comment/>
          <max_bytes_in_distinct>0</max_bytes_in_distinct>
          <max_bytes_in_join>0</max_bytes_in_join>
          <max_bytes_in_set>0</max_bytes_in_set>
          <max_bytes_to_read>0</max_bytes_to_read>
          <max_bytes_to_read_leaf>0</max_bytes_to_read_leaf>
          <max_bytes_to_sort>0</max_bytes_to_sort>
          <max_bytes_to_transfer>0</max_bytes_to_transfer>
          <max_columns_to_read>0</max_columns_to_read>
          <max_concurrent_queries_for_all_users>0</max_concurrent_queries_for_all_users>
          <max_concurrent_queries_for_user>0</max_concurrent_queries_for_user>
          <max_estimated_execution_time>0</max_estimated_execution_time>
          <max_execution_time>0</max_execution_time>
          <max_execution_time_leaf>0</max_execution_time_leaf>
          <max_memory_usage>0</max_memory_usage>
          <max_memory_usage_for_user>0</max_memory_usage_for_user>
          <max_partitions_per_insert_block>0</max_partitions_per_insert_block>
          <max_partitions_to_read>0</max_partitions_to_read>
          <max_result_bytes>0</max_result_bytes>
          <max_result_rows>0</max_result_rows>
          <max_rows_in_distinct>0</max_rows_in_distinct>
          <max_rows_in_join>0</max_rows_in_join>
          <max_rows_in_set>0</max_rows_in_set>
          <max_rows_to_group_by>0</max_rows_to_group_by>
          <max_rows_to_read>0</max_rows_to_read>
          <max_rows_to_read_leaf>0</max_rows_to_read_leaf>
          <max_rows_to_sort>0</max_rows_to_sort>
          <max_rows_to_transfer>0</max_rows_to_transfer>
          <max_sessions_for_user>0</max_sessions_for_user>
          <max_temporary_columns>0</max_temporary_columns>
          <max_temporary_data_on_disk_size_for_query>0</max_temporary_data_on_disk_size_for_query>
          <max_temporary_data_on_disk_size_for_user>0</max_temporary_data_on_disk_size_for_user>
          <max_temporary_non_const_columns>0</max_temporary_non_const_columns>
          <min_execution_speed>0</min_execution_speed>
          <min_execution_speed_bytes>0</min_execution_speed_bytes>
          <offset>0</offset>
          <readonly>0</readonly>
          <use_query_cache>0</use_query_cache>
        </pulumi_jobs>
      </profiles>
      <quotas>
        <pulumi_jobs>
          <interval>
            <duration>3600</duration>
          </interval>
        </pulumi_jobs>
      </quotas>
      <users>
        <admin>
          <grants>
            <query>GRANT ALL ON *.* WITH GRANT OPTION</query>
            <query>GRANT pulumi_engines</query>
            <query>REVOKE TABLE ENGINE ON *</query>
            <query>GRANT TABLE ENGINE ON `ArrowFlight`, TABLE ENGINE ON `AzureQueue`, TABLE ENGINE ON `Backup`, TABLE ENGINE ON `COSN`, TABLE ENGINE ON `DataLakeCatalog`, TABLE ENGINE ON `DeltaLake`, TABLE ENGINE ON `DeltaLakeAzure`, TABLE ENGINE ON `DeltaLakeLocal`, TABLE ENGINE ON `DeltaLakeS3`, TABLE ENGINE ON `Executable`, TABLE ENGINE ON `ExecutablePool`, TABLE ENGINE ON `ExternalDistributed`, TABLE ENGINE ON `FileLog`, TABLE ENGINE ON `Filesystem`, TABLE ENGINE ON `GCS`, TABLE ENGINE ON `Hudi`, TABLE ENGINE ON `Iceberg`, TABLE ENGINE ON `IcebergAzure`, TABLE ENGINE ON `IcebergHDFS`, TABLE ENGINE ON `IcebergLocal`, TABLE ENGINE ON `IcebergS3`, TABLE ENGINE ON `Kafka`, TABLE ENGINE ON `MaterializeMySQL`, TABLE ENGINE ON `MaterializedMySQL`, TABLE ENGINE ON `MaterializedPostgreSQL`, TABLE ENGINE ON `NATS`, TABLE ENGINE ON `OSS`, TABLE ENGINE ON `RabbitMQ`, TABLE ENGINE ON `S3Queue`, TABLE ENGINE ON `YTsaurus` WITH GRANT OPTION</query>
          </grants>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
        </admin>
        <app>
          <default_database>events</default_database>
          <grants>
            <query>GRANT ALL ON events.*</query>
            <query>REVOKE CREATE DICTIONARY ON events.*</query>
            <query>GRANT pulumi_engines</query>
          </grants>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
        </app>
        <default>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
        </default>
        <pulumi_jobs>
          <access_management>1</access_management>
          <named_collection_control>1</named_collection_control>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
          <profile>pulumi_jobs</profile>
          <quota>pulumi_jobs</quota>
          <show_named_collections_secrets>1</show_named_collections_secrets>
        </pulumi_jobs>
        <pulumi_schema>
          <grants>
            <query>GRANT ALL ON *.* WITH GRANT OPTION</query>
            <query>GRANT pulumi_engines</query>
            <query>REVOKE TABLE ENGINE ON *</query>
            <query>GRANT TABLE ENGINE ON `ArrowFlight`, TABLE ENGINE ON `AzureQueue`, TABLE ENGINE ON `Backup`, TABLE ENGINE ON `COSN`, TABLE ENGINE ON `DataLakeCatalog`, TABLE ENGINE ON `DeltaLake`, TABLE ENGINE ON `DeltaLakeAzure`, TABLE ENGINE ON `DeltaLakeLocal`, TABLE ENGINE ON `DeltaLakeS3`, TABLE ENGINE ON `Executable`, TABLE ENGINE ON `ExecutablePool`, TABLE ENGINE ON `ExternalDistributed`, TABLE ENGINE ON `FileLog`, TABLE ENGINE ON `Filesystem`, TABLE ENGINE ON `GCS`, TABLE ENGINE ON `Hudi`, TABLE ENGINE ON `Iceberg`, TABLE ENGINE ON `IcebergAzure`, TABLE ENGINE ON `IcebergHDFS`, TABLE ENGINE ON `IcebergLocal`, TABLE ENGINE ON `IcebergS3`, TABLE ENGINE ON `Kafka`, TABLE ENGINE ON `MaterializeMySQL`, TABLE ENGINE ON `MaterializedMySQL`, TABLE ENGINE ON `MaterializedPostgreSQL`, TABLE ENGINE ON `NATS`, TABLE ENGINE ON `OSS`, TABLE ENGINE ON `RabbitMQ`, TABLE ENGINE ON `S3Queue`, TABLE ENGINE ON `YTsaurus` WITH GRANT OPTION</query>
          </grants>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
          <profile>pulumi_jobs</profile>
          <quota>pulumi_jobs</quota>
        </pulumi_schema>
      </users>
    </clickhouse>
  users.d_pulumi-engines.xml: |
    <clickhouse>
      <roles>
        <pulumi_engines>
          <grants>
            <query>GRANT TABLE ENGINE ON `ReplicatedMergeTree`, TABLE ENGINE ON `ReplicatedAggregatingMergeTree`, TABLE ENGINE ON `ReplicatedCoalescingMergeTree`, TABLE ENGINE ON `ReplicatedCollapsingMergeTree`, TABLE ENGINE ON `ReplicatedGraphiteMergeTree`, TABLE ENGINE ON `ReplicatedReplacingMergeTree`, TABLE ENGINE ON `ReplicatedSummingMergeTree`, TABLE ENGINE ON `ReplicatedVersionedCollapsingMergeTree`, TABLE ENGINE ON `Alias`, TABLE ENGINE ON `Buffer`, TABLE ENGINE ON `Dictionary`, TABLE ENGINE ON `Distributed`, TABLE ENGINE ON `FuzzJSON`, TABLE ENGINE ON `FuzzQuery`, TABLE ENGINE ON `GenerateRandom`, TABLE ENGINE ON `KeeperMap`, TABLE ENGINE ON `LiveView`, TABLE ENGINE ON `Loop`, TABLE ENGINE ON `MaterializedView`, TABLE ENGINE ON `Memory`, TABLE ENGINE ON `Merge`, TABLE ENGINE ON `Null`, TABLE ENGINE ON `View`, TABLE ENGINE ON `WindowView`, TABLE ENGINE ON `Atomic`, TABLE ENGINE ON `Lazy`, TABLE ENGINE ON `Ordinary`, TABLE ENGINE ON `Replicated`</query>
          </grants>
        </pulumi_engines>
      </roles>
    </clickhouse>
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-preflight-0c80bc08
  namespace: observability
