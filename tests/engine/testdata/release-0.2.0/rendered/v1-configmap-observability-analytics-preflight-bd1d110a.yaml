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
  config.d_02-pulumi-ddl-hosts_no_restart.xml: |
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
  config.d_02-pulumi-logger.xml: |
    <clickhouse>
      <logger replace="1">
        <console>1</console>
        <level>information</level>
      </logger>
    </clickhouse>
  config.d_chop-generated-settings.xml: |
    <clickhouse>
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
            <cache_on_write_operations>true</cache_on_write_operations>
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
  config.d_pulumi-storage_no_restart.xml: |
    <clickhouse>
      <storage_configuration>
        <disks>
          <s3_cache>
            <cache_on_write_operations>1</cache_on_write_operations>
          </s3_cache>
        </disks>
      </storage_configuration>
    </clickhouse>
  config.d_pulumi-system-logs_no_restart.xml: |
    <clickhouse>
      <iceberg_metadata_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </iceberg_metadata_log>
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
  users.d_chop-generated-users.xml: |
    <clickhouse>
      <profiles>
        <default>
          <enable_filesystem_cache_on_write_operations>1</enable_filesystem_cache_on_write_operations>
        </default>
        <pulumi_jobs>
          <allow_ddl>1</allow_ddl>
          <force_index_by_date>0</force_index_by_date>
          <force_optimize_projection>0</force_optimize_projection>
          <force_optimize_skip_unused_shards>0</force_optimize_skip_unused_shards>
          <force_primary_key>0</force_primary_key>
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
          <access_management>1</access_management>
          <named_collection_control>1</named_collection_control>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
          <show_named_collections_secrets>1</show_named_collections_secrets>
        </admin>
        <app>
          <default_database>events</default_database>
          <grants>
            <query>GRANT ALL ON events.*</query>
            <query>GRANT REMOTE ON *.*</query>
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
      </users>
    </clickhouse>
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-preflight-bd1d110a
  namespace: observability
