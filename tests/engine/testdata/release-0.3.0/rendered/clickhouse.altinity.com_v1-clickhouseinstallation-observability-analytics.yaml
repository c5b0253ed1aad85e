apiVersion: clickhouse.altinity.com/v1
kind: ClickHouseInstallation
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchForce: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics
  namespace: observability
spec:
  configuration:
    clusters:
    - layout:
        replicas:
        - templates:
            podTemplate: server-us-east-2a
        - templates:
            podTemplate: server-us-east-2b
        replicasCount: 2
        shardsCount: 1
      name: cluster
      pdbManaged: "yes"
      pdbMaxUnavailable: 1
      schemaPolicy:
        replica: None
        shard: None
      secret:
        valueFrom:
          secretKeyRef:
            key: clusterSecret
            name: analytics-clickhouse-internal
    files:
      config.d/02-pulumi-ddl-hosts.xml: |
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
      config.d/02-pulumi-defaults.xml: |
        <clickhouse>
          <send_crash_reports>
            <enabled>false</enabled>
          </send_crash_reports>
        </clickhouse>
      config.d/02-pulumi-logger.xml: |
        <clickhouse>
          <logger replace="1">
            <console>1</console>
            <level>information</level>
          </logger>
        </clickhouse>
      config.d/02-pulumi-user-directories.xml: |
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
      config.d/pulumi-cluster.xml: |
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
      config.d/pulumi-compatibility.txt: ""
      config.d/pulumi-interserver.xml: |
        <clickhouse>
          <interserver_http_credentials>
            <user>interserver</user>
            <password from_env="PULUMI_INTERSERVER_PASSWORD" hide_in_preprocessed="true"/>
          </interserver_http_credentials>
        </clickhouse>
      config.d/pulumi-keeper-nodes.txt: |
        chk-analytics-keeper-0-0-client.observability.svc.cluster.local/2181
        chk-analytics-keeper-0-1-client.observability.svc.cluster.local/2181
        chk-analytics-keeper-0-2-client.observability.svc.cluster.local/2181
      config.d/pulumi-linger.txt: "10"
      config.d/pulumi-loaded.sql: |
        -- A server answers while it loads its tables, and goes on if one fails. The reason is left out, as it can quote a password.
        SELECT if(count() = 0, 'ok', concat(toString(count()), ' failed or pending, such as: ', argMin(job, (status != 'FAILED', job))))
        FROM system.asynchronous_loader WHERE status IN ('PENDING', 'FAILED')
      config.d/pulumi-pod.txt: b5591bea879a4ac70f30014a769212c2
      config.d/pulumi-ready.sh: |
        with_own_settings() { "$@" --aggregate-functions-null-for-empty '0' --allow-experimental-analyzer '1' --allow-experimental-parallel-reading-from-replicas '0' --any-join-distinct-right-table-keys '0' --bool-false-representation 'false' --bool-true-representation 'true' --cast-keep-nullable '0' --compatibility '' --count-distinct-implementation 'uniqExact' --date-time-output-format 'simple' --empty-result-for-aggregation-by-empty-set '0' --enable-global-with-statement '1' --enable-positional-arguments '1' --engine-file-allow-create-multiple-files '0' --final '0' --group-by-use-nulls '0' --join-algorithm 'hash' --join-default-strictness 'ALL' --join-use-nulls '0' --max-memory-usage '1073741824' --max-query-size '16777216' --output-format-json-array-of-rows '0' --output-format-json-named-tuples-as-objects '1' --output-format-json-quote-64bit-floats '0' --output-format-json-quote-64bit-integers '0' --output-format-json-quote-decimals '0' --output-format-tsv-crlf-end-of-line '0' --prefer-column-name-to-alias '0' --s3-create-new-file-on-insert '0' --s3-throw-on-zero-files-match '0' --select-sequential-consistency '0' --short-circuit-function-evaluation 'enable' --splitby-max-substrings-includes-remaining-string '0' --transform-null-in '0'; }
        # A Keeper that has lost its volume has no row policies, and a server that follows it shows every row to a user whom they limited.
        # So the readiness probe keeps a copy of what SQL has made there, and closes the host if Keeper comes back without it. pulumi up puts it back.
        copy=/var/lib/clickhouse/pulumi-sql-users.txt lost=/var/lib/clickhouse/user_files/.pulumi/users-lost.txt checked=/dev/shm/pulumi/users-checked

        # close_host also fences each table that had a policy, as connections that are open do not go through the Service.
        # A server enforces a policy that was sent to a directory by name only after a reload.
        close_host() {
          mkdir -p "${lost%/*}" && echo lost >"$lost"
          ask --multiquery --query "$(sed -n 2p "$copy"); SYSTEM RELOAD USERS" >/dev/null
        }

        # open_host has the server take up the policies before the fences go.
        open_host() {
          ask --multiquery --query "SYSTEM RELOAD USERS; $(sed -n 3p "$copy"); SYSTEM RELOAD USERS" >/dev/null && rm "$lost"
        }

        # check_users QUERY fails if it cannot tell. While Keeper is away, a server keeps the policies that it has.
        check_users() {
          found=$(ask --queries-file "$1") || return
          read -r tree is_restored _ <<EOF
        $found
        EOF
          kept_tree=$tree kept_entities=0
          [ ! -s "$copy" ] || read -r kept_tree _ kept_entities _ <"$copy"
          if [ "$tree" != "$kept_tree" ] && [ "$kept_entities" != 0 ] && [ "$is_restored" != 1 ]; then
            close_host
            return
          fi
          [ ! -e "$lost" ] || open_host || return
          # A full volume leaves the last copy as it is, and takes no host out of the Service.
          [ "$found" = "$(cat "$copy" 2>/dev/null)" ] || { (umask 077 && printf '%s\n' "$found" >"$copy.new") && mv "$copy.new" "$copy"; }
          date +%s >"$checked"
        }

        # require_users QUERY ends the probe unless the host is known to have its policies. It asks Keeper at most every five seconds.
        require_users() {
          last=$(cat "$checked" 2>/dev/null)
          if [ -e "$lost" ] || [ $(($(date +%s) - ${last:-0})) -ge 5 ]; then check_users "$1" || rm -f "$copy.new"; fi
          [ ! -e "$lost" ] || { echo "Keeper has lost the users and row policies that SQL made. Run pulumi up, which puts them back." && exit 1; }
          [ -e "$checked" ] || { echo "This host has not yet read its users and row policies from Keeper." && exit 1; }
        }
        # The readiness probe of a server that has a Keeper. It passes if the server answers at a URL, its volume is not behind, and it has its row policies.
        # Once a server has caught up it is not asked that again, so that it stays in the Service when Keeper or a peer goes away.
        url=$1 patience=$2 caught_up=/dev/shm/pulumi/caught-up last_version=/var/lib/clickhouse/pulumi-version.txt

        state=$(cat /var/lib/clickhouse/user_files/.pulumi/state.txt 2>/dev/null) || state=whole
        [ "$state" = whole ] || echo "This host's volume is ${state:-new}. It joins the Service once pulumi up has filled it."
        env -u http_proxy -u https_proxy wget -q -t 1 -O /dev/null --no-check-certificate "$url" || exit

        # ask ARGUMENT... gives up before kubelet would count that as a failure. Without Keeper, a query can hang.
        ask() {
          case $url in https:*) set -- "$@" --secure --accept-invalid-certificate ;; esac
          with_own_settings timeout -s KILL "$patience" clickhouse-client --host 127.0.0.1 --format TabSeparatedRaw --log_queries 0 "$@" </dev/null
        }

        # require_tables QUERY_FILE keeps a new version out until it has loaded every table, so that the operator restarts no other host.
        # It lets the version that last served this volume pass. Otherwise one broken table would take every replica out at an ordinary restart.
        require_tables() {
          version=$(clickhouse-client --version </dev/null) || return 0
          # A table may load only under the defaults of an older release, so other defaults count as another version.
          version="$version $(cat "${1%/*}/pulumi-compatibility.txt")"
          [ "$version" != "$(cat "$last_version" 2>/dev/null)" ] || return 0
          if [ ! -e "$caught_up" ]; then
            # A server that is busy loading may not answer in time. That counts against it only if its version is known to be new.
            answer=$(ask --queries-file "$1") || [ -s "$last_version" ] || return 0
            [ "$answer" = ok ] || { echo "This host has not loaded all its tables on this version. $answer" && exit 1; }
          fi
          echo "$version" >"$last_version"
        }

        export CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD="$PULUMI_PROBE_PASSWORD"
        [ ! -f "${0%/*}/pulumi-users.sql" ] || require_users "${0%/*}/pulumi-users.sql"
        # This comes after the users, as a view that is made again may need the one that it runs as.
        [ "$state" = whole ] || exit 1
        if [ ! -e "$caught_up" ] || [ ! -s "$last_version" ]; then require_tables "${0%/*}/pulumi-loaded.sql"; fi
        [ ! -e "$caught_up" ] || exit 0
        # A check that cannot be made takes no host out of the Service. It is made again next time.
        answer=$(ask --queries-file "${0%.sh}.sql") || exit 0
        case $answer in
        ok) : >"$caught_up" ;;
        behind*) echo "This host is $answer." && exit 1 ;;
        esac
      config.d/pulumi-ready.sql: |
        WITH
          -- Keeper lists other replicas of a table, and not this one. If it has lost the table, the host is no worse off than its peers.
          (SELECT count() FROM (
            SELECT path, groupArray(name) AS listed FROM system.zookeeper
            WHERE path IN (SELECT concat(zookeeper_path, '/replicas') FROM system.replicas WHERE is_readonly AND NOT is_session_expired) GROUP BY path) AS lists
            JOIN (SELECT concat(zookeeper_path, '/replicas') AS path, replica_name FROM system.replicas) AS tables USING path WHERE NOT has(listed, replica_name)) AS forgotten,
          (SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.asynchronous_loader WHERE status = 'PENDING') AS starting,
          -- A fetch that has failed is not waited for: its peer may be away. Neither is one that is put off for a larger part, if work on that table
          -- fails. The server would try the larger part for ever, and never get to this one.
          (SELECT count() FROM system.replication_queue WHERE type IN ('GET_PART', 'ATTACH_PART', 'DROP_RANGE', 'DROP_PART', 'REPLACE_RANGE')
            AND create_time <= now() - uptime() AND last_exception = ''
            AND NOT (match(postpone_reason, 'not disjoint|cover') AND (database, table) IN (SELECT database, table FROM system.replication_queue WHERE last_exception != ''))) AS missed
        SELECT multiIf(
          forgotten > 0, 'behind, as Keeper no longer lists it. Run pulumi up',
          starting > 0 AND uptime() < 20, 'behind, as its tables are starting',
          missed > 0, 'behind, and fetches what it has missed',
          starting > 0, 'unsure',
          'ok')
      config.d/pulumi-start.sh: |
        # Turns each mounted password into its hash, which is all that ClickHouse gets: it would read the password itself as XML.

        # hash_passwords ACTION calls ACTION with the user and the reason for one that cannot work. Nobody can then log in as that user.
        hash_passwords() {
          for entry in ${PULUMI_PASSWORDS:-}; do
            id=${entry%%:*} entry=${entry#*:} flaw=
            eval "password=\${PULUMI_PASSWORD_$id:-}"
            # Bytes that continue a UTF-8 character do not count.
            length=$(printf %s "$password" | LC_ALL=C tr -d '\200-\277' | wc -c)
            if [ -z "$password" ]; then
              flaw='is missing or empty. Create the Secret with that key, beside the cluster.'
            elif [ "${entry#*:true:}" != "$entry" ]; then
              hash=$(printf %s "$password" | LC_ALL=C tr -d ' \t\r\n*\357\273\277-' | tr A-F a-f)
              printf %s "$hash" | grep -qx '[0-9a-f]\{64\}' || flaw='is not a SHA-256 hash. Write its 64 hex digits, or leave sha256 out.'
              [ "$hash  -" != "$(printf '' | sha256sum)" ] && [ "$hash  -" != "$(echo | sha256sum)" ] || flaw='is the hash of an empty password. Check what was hashed.'
            elif [ "$(printf %s "$password" | LC_ALL=C tr -cd '\001-\037\177' | wc -c)" -gt 0 ]; then
              flaw='holds a line end, as echo adds one, or a control character. Write the Secret without it.'
            elif [ "${password#"$(printf '\357\273\277')"}" != "$password" ]; then
              flaw='starts with a byte-order mark. Write the Secret without it.'
            elif [ "$length" -lt 8 ] || [ "$length" -gt 256 ]; then
              flaw='is too short or too long. Use 8 to 256 characters.'
            else
              hash=$(printf %s "$password" | sha256sum | cut -c1-64)
            fi
            unset "PULUMI_PASSWORD_$id"
            if [ -n "$flaw" ]; then
              "$1" "The passwordSecretRef of user ${entry%%:*} $flaw"
            else
              export "PULUMI_HASH_$id=<password_sha256_hex>$hash</password_sha256_hex>"
            fi
          done
        }
        # ClickHouse reads a value from the environment as XML, so each value of a named collection is escaped first.

        # escape_collections ACTION calls ACTION with the input and the reason for each value that cannot work. That value is then empty.
        escape_collections() {
          for entry in ${PULUMI_COLLECTIONS:-}; do
            variable=PULUMI_COLLECTION_${entry%%:*} entry=${entry#*:} flaw=
            eval "value=\${$variable:-}"
            # The line end and the byte-order mark that a file brings are no part of the value.
            value=$(printf %s "${value#"$(printf '\357\273\277')"}" | LC_ALL=C sed -e "s/$(printf '\r')\$//" -e 's/&/\&amp;/g' -e 's/</\&lt;/g' -e 's/>/\&gt;/g')
            # It also takes a dollar sign and a brace for a reference to another setting. A reference to an empty one parts them.
            value=$(printf %s "$value" | LC_ALL=C sed 's/\([$]\){/\1\1{macros.pulumi_empty}{/g')
            if [ -z "$value" ]; then
              flaw='is missing or empty. Create the Secret with that key, beside the cluster.'
            elif [ "$(printf %s "$value" | LC_ALL=C tr -cd '\001-\010\013-\037' | wc -c)" -gt 0 ]; then
              flaw='holds a control character, which XML cannot represent. Write the Secret as text in UTF-8.' value=
            fi
            export "$variable=$value"
            [ -z "$flaw" ] || "$1" "namedCollections.${entry%%:*}: the value $flaw"
          done
        }
        # All servers mount the same config.d and users.d, so files that are meant for the next pod reach this one while it waits for its turn.
        # They could close its ports, or need a variable or a version that it lacks. So the server reads a copy, which follows the mounted
        # files for as long as they are for this pod. /dev/shm can always be written, and outlives a restart of the container.
        mounted=/etc/clickhouse-server own=/dev/shm/pulumi/etc login=/dev/shm/pulumi/keeper-login.xml

        is_for_this_pod() { [ "$(cat "$1/pulumi-pod.txt" 2>/dev/null)" = "${PULUMI_POD_TEMPLATE_DIGEST:-}" ]; }

        stamp() { stat -Lc '%n %i %Y %s' "$mounted"/config.d/* "$mounted"/users.d/* "$mounted"/conf.d/* 2>/dev/null; }

        # revision_in FOLDER prints the update that the files are from, and a checksum of those that our inputs decide.
        revision_in() {
          printf '%s ' "$(cat "$1/pulumi-task.txt")"
          for ours in "$1"/*.xml; do
            case ${ours##*/} in chop-generated-settings.xml) ;; chop-* | 01-* | '~'*) continue ;; esac
            cat "$ours"
          done | cksum
        }

        # Files change within one update only by a hand edit of the installation, or when that is undone. The server may have started on the edit,
        # which the pod's digest cannot show. So mark_hand_edit FOLDER spoils the macro that says what it started with, and pulumi up then restarts it.
        # ClickHouse replaces an element only if its other attributes are the same.
        mark_hand_edit() {
          current=$(revision_in "$1")
          if [ "${current%% *}" = "${started_on%% *}" ]; then [ "$current" = "$started_on" ] && is_edited=false || is_edited=true; fi
          ! ${is_edited:-false} || echo '<clickhouse><macros><pulumi_started_with optional="true" replace="1">edited</pulumi_started_with></macros></clickhouse>' >"$1/~edited.xml"
        }

        # copy_folder NAME puts the whole copy in place at once, as kubelet does.
        copy_folder() {
          next=$(mktemp -d "$own/.$1.XXXXXX") || return
          for file in "$mounted/$1"/*; do
            case $file in
            *.xml | *.yaml | *.yml | *.conf | */pulumi-pod.txt) cp -L "$file" "$next/" ;;
            *) ln -s "$file" "$next/" ;;
            esac || break
          done
          # conf.d is the operator's alone. It has this host's ports, and changes a little before the pod does.
          [ "$1" != conf.d ] || cp -L "$mounted/config.d/pulumi-pod.txt" "$next/" 2>/dev/null
          [ "$1" != config.d ] || [ -z "${started_on:-}" ] || mark_hand_edit "$next"
          [ "$1" != config.d ] || [ ! -f "$login" ] || ln -s "$login" "$next/~keeper-login.xml"
          unused=$next
          if [ "$(stamp)" != "$seen" ] || [ ! -e "$next/${file##*/}" ]; then
            seen=
          elif is_for_this_pod "$next" || ! is_for_this_pod "$own/$1"; then
            unused=$own/$(readlink "$own/$1" || echo none)
            ln -sfn "${next##*/}" "$own/.link" && mv -fT "$own/.link" "$own/$1"
          elif [ -f "$next/pulumi-keeper_no_restart.xml" ]; then
            # The tables of a single host are converted before its restart, which takes a Keeper.
            mv "$next/pulumi-keeper_no_restart.xml" "$own/$1/"
          fi
          rm -rf "$unused"
        }

        # follow_login takes up the login to Keeper, in whichever pod. The volume keeps a copy, so that losing the Secret locks no server out.
        follow_login() {
          [ -d /etc/pulumi-keeper-login ] || return 0
          kept=/var/lib/clickhouse/pulumi-keeper-login.xml
          text=$(cat /etc/pulumi-keeper-login/login.xml 2>/dev/null || cat "$login" 2>/dev/null || cat "$kept" 2>/dev/null)
          [ "${text:-<clickhouse/>}" != "${followed:-}" ] || return 0
          echo "${text:-<clickhouse/>}" >"$login.new" && mv "$login.new" "$login" && followed=${text:-<clickhouse/>}
          case $text in *identity*) (umask 077 && cp "$login" "$kept.new") && mv "$kept.new" "$kept" ;; esac
        }

        catch_up() {
          follow_login
          now=$(stamp)
          [ "$now" = "${seen:-}" ] || { seen=$now && copy_folder config.d && copy_folder users.d && copy_folder conf.d; } || seen=
        }

        follow_configuration() {
          [ "${CLICKHOUSE_CONFIG:-$mounted/config.xml}" = "$mounted/config.xml" ] || return 0
          mkdir -p "$own"
          set +ef
          for entry in "$mounted"/*; do
            case $entry in */config.d | */users.d | */conf.d) ;; *) ln -sfn "$entry" "$own/" ;; esac
          done
          for _ in 1 2 3; do catch_up; done
          [ -n "$seen" ] || { echo "Cannot copy the configuration to $own." >&2 && exit 1; }
          rm -f "$own/config.d/~edited.xml"
          started_on=$(revision_in "$own/config.d")
          while sleep 1; do catch_up; done &
          set -ef
          export CLICKHOUSE_CONFIG=$own/config.xml
        }
        # Starts the server, unless its volume was written under other storage inputs: it would show empty tables and no error.
        set -euf
        config=/etc/clickhouse-server/config.d
        record=/var/lib/clickhouse/pulumi-storage.txt

        # If this container crashes, the plugin reads here whether it had the files of the current update.
        echo "Starting with config.d of $(cat "$config/pulumi-task.txt" || true) and users.d of $(cat "$config/../users.d/pulumi-task.txt" || true)."

        # is_allowed INPUT OLD says whether allowChanges lets that input leave that value. A token spells a secret value as a digest.
        is_allowed() { grep -sqxF -e "$1:$2" -e "$1:sha256-$(printf %s "$2" | sha256sum | cut -c1-12)" "$config/pulumi-allowed.txt"; }

        if [ -f "$record" ]; then
          while read -r line; do
            input=${line%%=*} wanted=${line#*=}
            recorded=$(sed -n "s/^$input=//p" "$record")
            if [ -n "$recorded" ] && [ "$recorded" != "$wanted" ] && ! is_allowed "$input" "$recorded"; then
              echo "This volume was written with $input $recorded, but the inputs say $wanted, which would hide its tables." \
                "Set it back, or add allowChanges: [\"$input:$recorded->$wanted\"]." | tee /dev/termination-log >&2
              exit 1
            fi
          done <"$config/pulumi-storage.txt"
        fi
        # A volume that no server has run on stays out of the Service until an update has filled it.
        if [ -f "$config/pulumi-ready.sh" ] && [ ! -e "$record" ] && [ ! -e /var/lib/clickhouse/uuid ]; then
          mkdir -p /var/lib/clickhouse/user_files/.pulumi
          printf new >/var/lib/clickhouse/user_files/.pulumi/state.txt
        fi
        rm -f /dev/shm/pulumi/caught-up /dev/shm/pulumi/users-checked
        # A copy of users that are no longer kept in Keeper would go stale.
        [ -f "$config/pulumi-users.sql" ] || rm -f /var/lib/clickhouse/pulumi-sql-users.txt /var/lib/clickhouse/user_files/.pulumi/users-lost.txt
        # On a full volume, a server leaves the definition of a system log empty, and then never starts again. It makes a missing one anew.
        find /var/lib/clickhouse/metadata/system/ -maxdepth 1 -name '*_log.sql' -size 0 -delete 2>/dev/null || true
        # A full volume must not keep the server from starting, so the record is written only when it changes.
        if [ "$(cat "$config/pulumi-storage.txt")" != "$(cat "$record" 2>/dev/null)" ]; then
          cat "$config/pulumi-storage.txt" >"$record.new"
          mv "$record.new" "$record"
        fi
        hash_passwords echo
        escape_collections echo
        # With a CA file that is missing, a server could open no connection over TLS, not even to its bucket.
        [ -s /etc/clickhouse-tls/ca.crt ] || export PULUMI_TLS_TRUST='<caConfig>/etc/clickhouse-tls/tls.crt</caConfig>'
        unset PULUMI_PROBE_PASSWORD
        PULUMI_HOST=$(uname -n | sed 's/-0\(\..*\)\{0,1\}$//')
        export PULUMI_HOST
        # A server that keeps its users in Keeper stops if it cannot reach that. A firewall lets a new pod in only after a moment,
        # and a new cluster's hosts start beside their Keeper. After this wait, the server itself says what is wrong.
        if [ -f "$config/pulumi-keeper-nodes.txt" ]; then
          [ -e /var/lib/clickhouse/uuid ] && patience=20 || patience=180
          # shellcheck disable=SC2016 # bash expands it
          timeout "$patience" bash -c 'while :; do
            for node in $(<"$0"); do timeout 2 bash -c ": </dev/tcp/$node" 2>/dev/null && exit; done
            sleep 0.5
          done' "$config/pulumi-keeper-nodes.txt" || true
        fi
        follow_configuration
        # A macro shows this to SQL. The files can be of another revision than the pod, if kubelet or the operator was behind when it started.
        [ "${CLICKHOUSE_CONFIG:-}" != /dev/shm/pulumi/etc/config.xml ] || config=/dev/shm/pulumi/etc/config.d
        PULUMI_STARTED_WITH=$(cat "$config/pulumi-pod.txt" || true)
        export PULUMI_STARTED_WITH
        exec /entrypoint.sh
      config.d/pulumi-started-with_no_restart.xml: |
        <clickhouse>
          <macros>
            <pulumi_started_with from_env="PULUMI_STARTED_WITH" optional="true"/>
          </macros>
        </clickhouse>
      config.d/pulumi-storage.txt: |
        storage.mode=s3
        storage.diskType=s3
        storage.prefix=clickhouse
        storage.policyName=s3_main
        objectStore.bucket=acme-analytics
        objectStore.endpoint=none
      config.d/pulumi-storage.xml: |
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
      config.d/pulumi-task.txt: pulumi-zdileviwhlahqsn7ojqgyux25c
      config.d/pulumi-users.sql: |
        -- The copy has four lines:
        -- 1. What tells this tree from another, whether pulumi up has restored it, the number of entities, and the number of its last change.
        -- 2. and 3. The statements that fence the tables which have policies, and that lift those fences.
        -- 4. The nodes, as JSON: a list of pairs of a path and a value in hex.
        WITH
          (SELECT groupArray((path, name, value, toUnixTimestamp(ctime), czxid, greatest(mzxid, pzxid))) FROM system.zookeeper
            WHERE path IN ('/clickhouse/analytics/access', '/clickhouse/analytics/access/uuid', '/clickhouse/analytics/access/U', '/clickhouse/analytics/access/R', '/clickhouse/analytics/access/S', '/clickhouse/analytics/access/P', '/clickhouse/analytics/access/Q', '/clickhouse/analytics/access/M')) AS nodes,
          arrayFirst(node -> node.1 = '/clickhouse/analytics/access' AND node.2 = 'uuid', nodes) AS tree,
          (WITH text -> concat('`', replaceAll(replaceAll(substring(toString([text]), 3, -2), '\\''', ''''), '`', '\\`'), '`') AS quoted
            SELECT arrayStringConcat(arraySort(groupUniqArray(concat(quoted(database), '.', if(table = '', '*', quoted(table))))), ', ')
            FROM system.row_policies WHERE storage = 'replicated') AS tables
        SELECT arrayStringConcat([
          concat(toString(tree.4), '-', toString(tree.5), ' ', toString(arrayExists(node -> node.1 = '/clickhouse/analytics/access' AND node.2 = 'restored', nodes)), ' ',
            toString(arrayCount(node -> node.1 = '/clickhouse/analytics/access/uuid', nodes)), ' ', toString(arrayMax(arrayPushBack(nodes.6, 0)))),
          if(tables = '', 'SELECT 1', concat('CREATE ROW POLICY IF NOT EXISTS pulumi_lost ON ', tables, ' IN pulumi USING throwIf(1, ''This table is closed, as Keeper has lost ',
            'its row policies. Run pulumi up.'') AS RESTRICTIVE TO ALL EXCEPT pulumi_jobs')),
          if(tables = '', 'SELECT 1', concat('DROP ROW POLICY IF EXISTS pulumi_lost ON ', tables, ' FROM pulumi')),
          toJSONString(arraySort(arrayMap(node -> [concat(node.1, '/', node.2), hex(node.3)], arrayFilter(node -> node.1 != '/clickhouse/analytics/access', nodes))))], '\n')
      config.d/system-logs.xml: |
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
      users.d/02-pulumi-defaults.xml: |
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
      users.d/pulumi-engines.xml: |
        <clickhouse>
          <roles>
            <pulumi_engines>
              <grants>
                <query>GRANT TABLE ENGINE ON `ReplicatedMergeTree`, TABLE ENGINE ON `ReplicatedAggregatingMergeTree`, TABLE ENGINE ON `ReplicatedCoalescingMergeTree`, TABLE ENGINE ON `ReplicatedCollapsingMergeTree`, TABLE ENGINE ON `ReplicatedGraphiteMergeTree`, TABLE ENGINE ON `ReplicatedReplacingMergeTree`, TABLE ENGINE ON `ReplicatedSummingMergeTree`, TABLE ENGINE ON `ReplicatedVersionedCollapsingMergeTree`, TABLE ENGINE ON `Alias`, TABLE ENGINE ON `Buffer`, TABLE ENGINE ON `Dictionary`, TABLE ENGINE ON `Distributed`, TABLE ENGINE ON `FuzzJSON`, TABLE ENGINE ON `FuzzQuery`, TABLE ENGINE ON `GenerateRandom`, TABLE ENGINE ON `KeeperMap`, TABLE ENGINE ON `LiveView`, TABLE ENGINE ON `Loop`, TABLE ENGINE ON `MaterializedView`, TABLE ENGINE ON `Memory`, TABLE ENGINE ON `Merge`, TABLE ENGINE ON `Null`, TABLE ENGINE ON `View`, TABLE ENGINE ON `WindowView`, TABLE ENGINE ON `Atomic`, TABLE ENGINE ON `Lazy`, TABLE ENGINE ON `Ordinary`, TABLE ENGINE ON `Replicated`</query>
              </grants>
            </pulumi_engines>
          </roles>
        </clickhouse>
      users.d/pulumi-pod.txt: b5591bea879a4ac70f30014a769212c2
      users.d/pulumi-task.txt: pulumi-zdileviwhlahqsn7ojqgyux25c
    profiles:
      default/enable_filesystem_cache_on_write_operations: "1"
      pulumi_jobs/allow_ddl: "1"
      pulumi_jobs/async_insert: "0"
      pulumi_jobs/constraints/aggregate_functions_null_for_empty/min: "0"
      pulumi_jobs/constraints/allow_experimental_analyzer/min: "0"
      pulumi_jobs/constraints/allow_experimental_parallel_reading_from_replicas/min: "0"
      pulumi_jobs/constraints/alter_sync/min: "0"
      pulumi_jobs/constraints/any_join_distinct_right_table_keys/min: "0"
      pulumi_jobs/constraints/cast_keep_nullable/min: "0"
      pulumi_jobs/constraints/distributed_ddl_task_timeout/min: "0"
      pulumi_jobs/constraints/distributed_foreground_insert/min: "0"
      pulumi_jobs/constraints/empty_result_for_aggregation_by_empty_set/min: "0"
      pulumi_jobs/constraints/enable_global_with_statement/min: "0"
      pulumi_jobs/constraints/enable_positional_arguments/min: "0"
      pulumi_jobs/constraints/engine_file_allow_create_multiple_files/min: "0"
      pulumi_jobs/constraints/final/min: "0"
      pulumi_jobs/constraints/format_display_secrets_in_show_and_select/min: "0"
      pulumi_jobs/constraints/group_by_use_nulls/min: "0"
      pulumi_jobs/constraints/join_use_nulls/min: "0"
      pulumi_jobs/constraints/lightweight_deletes_sync/min: "0"
      pulumi_jobs/constraints/max_memory_usage/max: "9223372036854775807"
      pulumi_jobs/constraints/max_memory_usage/min: "0"
      pulumi_jobs/constraints/max_query_size/min: "0"
      pulumi_jobs/constraints/mutations_sync/min: "0"
      pulumi_jobs/constraints/output_format_json_array_of_rows/min: "0"
      pulumi_jobs/constraints/output_format_json_named_tuples_as_objects/min: "0"
      pulumi_jobs/constraints/output_format_json_quote_64bit_floats/min: "0"
      pulumi_jobs/constraints/output_format_json_quote_64bit_integers/min: "0"
      pulumi_jobs/constraints/output_format_json_quote_decimals/min: "0"
      pulumi_jobs/constraints/output_format_tsv_crlf_end_of_line/min: "0"
      pulumi_jobs/constraints/prefer_column_name_to_alias/min: "0"
      pulumi_jobs/constraints/s3_create_new_file_on_insert/min: "0"
      pulumi_jobs/constraints/s3_throw_on_zero_files_match/min: "0"
      pulumi_jobs/constraints/select_sequential_consistency/min: "0"
      pulumi_jobs/constraints/show_table_uuid_in_table_create_query_if_not_nil/min: "0"
      pulumi_jobs/constraints/skip_unavailable_shards/min: "0"
      pulumi_jobs/constraints/splitby_max_substrings_includes_remaining_string/min: "0"
      pulumi_jobs/constraints/transform_null_in/min: "0"
      pulumi_jobs/constraints/wait_for_async_insert/min: "0"
      pulumi_jobs/dialect: clickhouse
      pulumi_jobs/extremes: "0"
      pulumi_jobs/force_index_by_date: "0"
      pulumi_jobs/force_optimize_projection: "0"
      pulumi_jobs/force_optimize_skip_unused_shards: "0"
      pulumi_jobs/force_primary_key: "0"
      pulumi_jobs/http_write_exception_in_output_format: "0"
      pulumi_jobs/implicit_transaction: "0"
      pulumi_jobs/limit: "0"
      pulumi_jobs/log_comment: de7520705685266702fc42fae30cd888
      pulumi_jobs/max_bytes_in_distinct: "0"
      pulumi_jobs/max_bytes_in_join: "0"
      pulumi_jobs/max_bytes_in_set: "0"
      pulumi_jobs/max_bytes_to_read: "0"
      pulumi_jobs/max_bytes_to_read_leaf: "0"
      pulumi_jobs/max_bytes_to_sort: "0"
      pulumi_jobs/max_bytes_to_transfer: "0"
      pulumi_jobs/max_columns_to_read: "0"
      pulumi_jobs/max_concurrent_queries_for_all_users: "0"
      pulumi_jobs/max_concurrent_queries_for_user: "0"
      pulumi_jobs/max_estimated_execution_time: "0"
      pulumi_jobs/max_execution_time: "0"
      pulumi_jobs/max_execution_time_leaf: "0"
      pulumi_jobs/max_memory_usage: "0"
      pulumi_jobs/max_memory_usage_for_user: "0"
      pulumi_jobs/max_partitions_per_insert_block: "0"
      pulumi_jobs/max_partitions_to_read: "0"
      pulumi_jobs/max_result_bytes: "0"
      pulumi_jobs/max_result_rows: "0"
      pulumi_jobs/max_rows_in_distinct: "0"
      pulumi_jobs/max_rows_in_join: "0"
      pulumi_jobs/max_rows_in_set: "0"
      pulumi_jobs/max_rows_to_group_by: "0"
      pulumi_jobs/max_rows_to_read: "0"
      pulumi_jobs/max_rows_to_read_leaf: "0"
      pulumi_jobs/max_rows_to_sort: "0"
      pulumi_jobs/max_rows_to_transfer: "0"
      pulumi_jobs/max_sessions_for_user: "0"
      pulumi_jobs/max_temporary_columns: "0"
      pulumi_jobs/max_temporary_data_on_disk_size_for_query: "0"
      pulumi_jobs/max_temporary_data_on_disk_size_for_user: "0"
      pulumi_jobs/max_temporary_non_const_columns: "0"
      pulumi_jobs/min_execution_speed: "0"
      pulumi_jobs/min_execution_speed_bytes: "0"
      pulumi_jobs/offset: "0"
      pulumi_jobs/readonly: "0"
      pulumi_jobs/use_query_cache: "0"
    quotas:
      pulumi_jobs/interval/duration: "3600"
    settings:
      access_control_improvements/table_engines_require_grant: "true"
      asynchronous_insert_log/storage_policy: default
      asynchronous_insert_log/ttl: event_date + INTERVAL 14 DAY DELETE
      asynchronous_metric_log/storage_policy: default
      asynchronous_metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
      backup_log/storage_policy: default
      backup_log/ttl: event_date + INTERVAL 14 DAY DELETE
      blob_storage_log/storage_policy: default
      blob_storage_log/ttl: event_date + INTERVAL 14 DAY DELETE
      crash_log/storage_policy: default
      crash_log/ttl: event_date + INTERVAL 14 DAY DELETE
      error_log/storage_policy: default
      error_log/ttl: event_date + INTERVAL 14 DAY DELETE
      iceberg_metadata_log/storage_policy: default
      iceberg_metadata_log/ttl: event_date + INTERVAL 14 DAY DELETE
      macros/pulumi_configuration: bca94f48211e9b690abf7209c93b2759
      merge_tree/storage_policy: s3_main
      metric_log/settings: min_bytes_for_wide_part = 1099511627776
      metric_log/storage_policy: default
      metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
      processors_profile_log/storage_policy: default
      processors_profile_log/ttl: event_date + INTERVAL 14 DAY DELETE
      query_metric_log/settings: min_bytes_for_wide_part = 1099511627776
      query_metric_log/storage_policy: default
      query_metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
      query_views_log/storage_policy: default
      query_views_log/ttl: event_date + INTERVAL 14 DAY DELETE
      s3queue_log/storage_policy: default
      s3queue_log/ttl: event_date + INTERVAL 14 DAY DELETE
      text_log/storage_policy: default
      text_log/ttl: event_date + INTERVAL 14 DAY DELETE
    users:
      admin/grants/query:
      - GRANT ALL ON *.* WITH GRANT OPTION
      - GRANT pulumi_engines
      - REVOKE TABLE ENGINE ON *
      - GRANT TABLE ENGINE ON `ArrowFlight`, TABLE ENGINE ON `AzureQueue`, TABLE ENGINE
        ON `Backup`, TABLE ENGINE ON `COSN`, TABLE ENGINE ON `DataLakeCatalog`, TABLE
        ENGINE ON `DeltaLake`, TABLE ENGINE ON `DeltaLakeAzure`, TABLE ENGINE ON `DeltaLakeLocal`,
        TABLE ENGINE ON `DeltaLakeS3`, TABLE ENGINE ON `Executable`, TABLE ENGINE
        ON `ExecutablePool`, TABLE ENGINE ON `ExternalDistributed`, TABLE ENGINE ON
        `FileLog`, TABLE ENGINE ON `Filesystem`, TABLE ENGINE ON `GCS`, TABLE ENGINE
        ON `Hudi`, TABLE ENGINE ON `Iceberg`, TABLE ENGINE ON `IcebergAzure`, TABLE
        ENGINE ON `IcebergHDFS`, TABLE ENGINE ON `IcebergLocal`, TABLE ENGINE ON `IcebergS3`,
        TABLE ENGINE ON `Kafka`, TABLE ENGINE ON `MaterializeMySQL`, TABLE ENGINE
        ON `MaterializedMySQL`, TABLE ENGINE ON `MaterializedPostgreSQL`, TABLE ENGINE
        ON `NATS`, TABLE ENGINE ON `OSS`, TABLE ENGINE ON `RabbitMQ`, TABLE ENGINE
        ON `S3Queue`, TABLE ENGINE ON `YTsaurus` WITH GRANT OPTION
      admin/networks/ip:
      - ::/0
      admin/password_sha256_hex: 72c041180237383dcd5d350c177294bb24cec1970a8f672de5bd238cec055a15
      app/default_database: events
      app/grants/query:
      - GRANT ALL ON events.*
      - REVOKE CREATE DICTIONARY ON events.*
      - GRANT pulumi_engines
      app/networks/ip:
      - ::/0
      app/password_sha256_hex: d90394e3a12a008b4d4464c2a7abf2d269fcb7cc2e0304afddd13af06b655139
      default/password_sha256_hex: "0000000000000000000000000000000000000000000000000000000000000000"
      pulumi_jobs/access_management: "1"
      pulumi_jobs/named_collection_control: "1"
      pulumi_jobs/networks/ip:
      - ::/0
      pulumi_jobs/password_sha256_hex: 518e9dccff7a66d2ae3f89fe676e11f3fad323cd49cbfce990800391f6a3c5fc
      pulumi_jobs/profile: pulumi_jobs
      pulumi_jobs/quota: pulumi_jobs
      pulumi_jobs/show_named_collections_secrets: "1"
      pulumi_schema/grants/query:
      - GRANT ALL ON *.* WITH GRANT OPTION
      - GRANT pulumi_engines
      - REVOKE TABLE ENGINE ON *
      - GRANT TABLE ENGINE ON `ArrowFlight`, TABLE ENGINE ON `AzureQueue`, TABLE ENGINE
        ON `Backup`, TABLE ENGINE ON `COSN`, TABLE ENGINE ON `DataLakeCatalog`, TABLE
        ENGINE ON `DeltaLake`, TABLE ENGINE ON `DeltaLakeAzure`, TABLE ENGINE ON `DeltaLakeLocal`,
        TABLE ENGINE ON `DeltaLakeS3`, TABLE ENGINE ON `Executable`, TABLE ENGINE
        ON `ExecutablePool`, TABLE ENGINE ON `ExternalDistributed`, TABLE ENGINE ON
        `FileLog`, TABLE ENGINE ON `Filesystem`, TABLE ENGINE ON `GCS`, TABLE ENGINE
        ON `Hudi`, TABLE ENGINE ON `Iceberg`, TABLE ENGINE ON `IcebergAzure`, TABLE
        ENGINE ON `IcebergHDFS`, TABLE ENGINE ON `IcebergLocal`, TABLE ENGINE ON `IcebergS3`,
        TABLE ENGINE ON `Kafka`, TABLE ENGINE ON `MaterializeMySQL`, TABLE ENGINE
        ON `MaterializedMySQL`, TABLE ENGINE ON `MaterializedPostgreSQL`, TABLE ENGINE
        ON `NATS`, TABLE ENGINE ON `OSS`, TABLE ENGINE ON `RabbitMQ`, TABLE ENGINE
        ON `S3Queue`, TABLE ENGINE ON `YTsaurus` WITH GRANT OPTION
      pulumi_schema/networks/ip:
      - ::/0
      pulumi_schema/password_sha256_hex: 518e9dccff7a66d2ae3f89fe676e11f3fad323cd49cbfce990800391f6a3c5fc
      pulumi_schema/profile: pulumi_jobs
      pulumi_schema/quota: pulumi_jobs
    zookeeper:
      nodes:
      - host: chk-analytics-keeper-0-0-client.observability.svc.cluster.local
        port: 2181
      - host: chk-analytics-keeper-0-1-client.observability.svc.cluster.local
        port: 2181
      - host: chk-analytics-keeper-0-2-client.observability.svc.cluster.local
        port: 2181
  defaults:
    storageManagement:
      provisioner: Operator
      reclaimPolicy: Retain
    templates:
      dataVolumeClaimTemplate: data
  reconcile:
    configMapPropagationTimeout: 1
    host:
      drop:
        replicas:
          onDelete: "no"
          onLostVolume: "no"
      wait:
        probes:
          readiness: "no"
  stop: "no"
  suspend: "no"
  taskID: pulumi-zdileviwhlahqsn7ojqgyux25c
  templates:
    podTemplates:
    - metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          sidecar.istio.io/inject: "false"
      name: server-us-east-2a
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - us-east-2a
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse.altinity.com/chi: analytics
                    clickhouse.altinity.com/shard: '{shard}'
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: false
        containers:
        - command:
          - sh
          - /etc/clickhouse-server/config.d/pulumi-start.sh
          env:
          - name: CLICKHOUSE_SKIP_USER_SETUP
            value: "1"
          - name: PULUMI_INTERSERVER_PASSWORD
            valueFrom:
              secretKeyRef:
                key: interserverPassword
                name: analytics-clickhouse-internal
          - name: PULUMI_S3_ROLE
            value: arn:aws:iam::123456789012:role/analytics-role-ZWR3ZJK
          - name: PULUMI_S3_IRSA
            value: "true"
          - name: PULUMI_PROBE_PASSWORD
            valueFrom:
              secretKeyRef:
                key: jobsPassword
                name: analytics-clickhouse-internal
          - name: PULUMI_POD_TEMPLATE_DIGEST
            value: b5591bea879a4ac70f30014a769212c2
          image: clickhouse/clickhouse-server:25.8.2
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - sh
                - -c
                - xargs sleep </etc/clickhouse-server/config.d/pulumi-linger.txt
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /ping
              port: 8123
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          name: clickhouse
          readinessProbe:
            exec:
              command:
              - sh
              - /etc/clickhouse-server/config.d/pulumi-ready.sh
              - http://127.0.0.1:8123/ping
              - "3.0"
            failureThreshold: 3
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
          startupProbe:
            failureThreshold: 900
            httpGet:
              path: /ping
              port: 8123
            periodSeconds: 1
            successThreshold: 1
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/pulumi-keeper-login
            name: pulumi-keeper-login
        enableServiceLinks: false
        securityContext:
          fsGroup: 101
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 101
          runAsNonRoot: true
          runAsUser: 101
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: analytics-s3
        volumes:
        - name: pulumi-keeper-login
          secret:
            items:
            - key: login.xml
              path: login.xml
            optional: true
            secretName: analytics-clickhouse-keeper-login
    - metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          sidecar.istio.io/inject: "false"
      name: server-us-east-2b
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - us-east-2b
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse.altinity.com/chi: analytics
                    clickhouse.altinity.com/shard: '{shard}'
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: false
        containers:
        - command:
          - sh
          - /etc/clickhouse-server/config.d/pulumi-start.sh
          env:
          - name: CLICKHOUSE_SKIP_USER_SETUP
            value: "1"
          - name: PULUMI_INTERSERVER_PASSWORD
            valueFrom:
              secretKeyRef:
                key: interserverPassword
                name: analytics-clickhouse-internal
          - name: PULUMI_S3_ROLE
            value: arn:aws:iam::123456789012:role/analytics-role-ZWR3ZJK
          - name: PULUMI_S3_IRSA
            value: "true"
          - name: PULUMI_PROBE_PASSWORD
            valueFrom:
              secretKeyRef:
                key: jobsPassword
                name: analytics-clickhouse-internal
          - name: PULUMI_POD_TEMPLATE_DIGEST
            value: b5591bea879a4ac70f30014a769212c2
          image: clickhouse/clickhouse-server:25.8.2
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - sh
                - -c
                - xargs sleep </etc/clickhouse-server/config.d/pulumi-linger.txt
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /ping
              port: 8123
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          name: clickhouse
          readinessProbe:
            exec:
              command:
              - sh
              - /etc/clickhouse-server/config.d/pulumi-ready.sh
              - http://127.0.0.1:8123/ping
              - "3.0"
            failureThreshold: 3
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
          startupProbe:
            failureThreshold: 900
            httpGet:
              path: /ping
              port: 8123
            periodSeconds: 1
            successThreshold: 1
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/pulumi-keeper-login
            name: pulumi-keeper-login
        enableServiceLinks: false
        securityContext:
          fsGroup: 101
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 101
          runAsNonRoot: true
          runAsUser: 101
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: analytics-s3
        volumes:
        - name: pulumi-keeper-login
          secret:
            items:
            - key: login.xml
              path: login.xml
            optional: true
            secretName: analytics-clickhouse-keeper-login
    volumeClaimTemplates:
    - name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 100Gi
        storageClassName: gp2
  troubleshoot: "no"
