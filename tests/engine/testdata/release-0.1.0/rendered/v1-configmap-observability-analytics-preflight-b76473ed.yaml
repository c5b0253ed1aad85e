apiVersion: v1
data:
  bucket.xml: |
    <clickhouse>
      <s3>
        <pulumi_storage>
          <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/clickhouse/observability/analytics/</endpoint>
          <region>us-east-2</region>
          <use_environment_credentials>true</use_environment_credentials>
        </pulumi_storage>
        <pulumi_backup>
          <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics/</endpoint>
          <region>us-east-2</region>
          <use_environment_credentials>true</use_environment_credentials>
        </pulumi_backup>
      </s3>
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
      <aggregated_zookeeper_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </aggregated_zookeeper_log>
      <asynchronous_insert_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </asynchronous_insert_log>
      <asynchronous_metric_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </asynchronous_metric_log>
      <background_schedule_pool_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </background_schedule_pool_log>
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
      <delta_lake_metadata_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </delta_lake_metadata_log>
      <error_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </error_log>
      <iceberg_metadata_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </iceberg_metadata_log>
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
      <zookeeper_connection_log>
        <storage_policy>default</storage_policy>
        <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
      </zookeeper_connection_log>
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
  config.xml: |
    <clickhouse/>
  logs.sql: |
    CREATE TABLE query_log (hostname String, event_date Date, event_time DateTime) ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default';
    CREATE TABLE metric_log (hostname String, event_date Date, event_time DateTime) ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default', min_bytes_for_wide_part = 1099511627776;
    SELECT version();
  settings.txt: ""
  users.d_chop-generated-users.xml: |
    <clickhouse>
      <profiles>
        <default>
          <enable_filesystem_cache_on_write_operations>1</enable_filesystem_cache_on_write_operations>
        </default>
        <pulumi_admin>
          <s3_allow_server_credentials_in_user_queries>1</s3_allow_server_credentials_in_user_queries>
        </pulumi_admin>
      </profiles>
      <users>
        <admin>
          <access_management>1</access_management>
          <named_collection_control>1</named_collection_control>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
          <profile>pulumi_admin</profile>
          <show_named_collections_secrets>1</show_named_collections_secrets>
        </admin>
        <app>
          <default_database>events</default_database>
          <grants>
            <query>GRANT ALL ON events.*</query>
          </grants>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
        </app>
      </users>
    </clickhouse>
  users.d_zz-session.xml: |
    <clickhouse>
      <users>
        <default replace="1">
          <access_management>1</access_management>
          <networks>
            <ip>::/0</ip>
          </networks>
          <password/>
          <profile>default</profile>
        </default>
      </users>
    </clickhouse>
  users.xml: |
    <clickhouse>
      <profiles>
        <default/>
        <readonly>
          <readonly>1</readonly>
        </readonly>
      </profiles>
      <quotas>
        <default/>
      </quotas>
    </clickhouse>
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-preflight-b76473ed
  namespace: observability
