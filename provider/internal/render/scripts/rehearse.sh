# shellcheck shell=sh
# Loads users away from any server. One mistake makes a server refuse all of them, and not start again.
config=/etc/clickhouse-server
mkdir users.d
cp "$config/users.xml" .
cp "$config"/users.d/* users.d/
echo "<clickhouse><users_config>$PWD/users.xml</users_config></clickhouse>" >users-only.xml
# The image allows custom settings that start with SQL_, and a cluster may name other prefixes.
prefixes=$(cat "$config"/config.d/*.xml /live-config/*.xml 2>/dev/null | sed -n 's/.*<custom_settings_prefixes>\([^<]*\)<.*/\1/p' | tr -c 'A-Za-z0-9_' ' ')

# rehearse FAILURE SQL loads the folder users.d, and leaves the result in the file `answer`.
rehearse() {
  # Unlike a server, an older clickhouse local takes no custom setting.
  for prefix in ${prefixes:-SQL_}; do sed -i "s|<\(${prefix}[A-Za-z0-9_]*\)>[^<]*</\1>||g" users.d/*.xml; done
  clickhouse local --path "$(mktemp -d)" --config-file users-only.xml --format TabSeparatedRaw --query "$2" >answer 2>errors ||
    fail "$1: $(reason <errors)"
}
