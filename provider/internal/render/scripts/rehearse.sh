# shellcheck shell=sh
# Loads users away from any server. One mistake makes a server refuse all of them, and not start again.
config=/etc/clickhouse-server
mkdir users.d
cp "$config/users.xml" .
cp "$config"/users.d/* users.d/
# The image allows SQL_, and the cluster's settings may name others.
prefixes=$(grep -rhs -m 1 -o '<custom_settings_prefixes>.*</custom_settings_prefixes>' "$config/config.d/" | tail -n 1)
echo "<clickhouse><users_config>$PWD/users.xml</users_config>
  ${prefixes:-<custom_settings_prefixes>SQL_</custom_settings_prefixes>}</clickhouse>" >users-only.xml

# rehearse FAILURE SQL loads the folder users.d, and leaves the result in the file `answer`.
rehearse() {
  clickhouse local --path "$(mktemp -d)" --config-file users-only.xml --format TabSeparatedRaw --query "$2" >answer 2>errors ||
    fail "$1: $(reason <errors)"
}
