# shellcheck shell=sh disable=SC2034,SC2154
# Lists what a host has. It needs client.sh.

# The columns of inventory.sql, which prints a line of JSON for each database, table and function, and one for the host.
INVENTORY='host String, kind String, database String, name String, uuid String, engine String, path String, replica String, listed Array(String),
  is_readonly UInt8, has_own_rows UInt8, definition String'

# inventory HOST FILE [ARGUMENT...] fails if the host does not answer.
inventory() {
  inventory_host=$1 inventory_file=$2
  shift 2
  client "$inventory_host" --query "$SQL_INVENTORY" --param_host="$inventory_host" --param_left_out='system information_schema INFORMATION_SCHEMA' \
    --show_table_uuid_in_table_create_query_if_not_nil 1 "$@" >"$inventory_file" </dev/null || return
  grep -q '^\["[^"]*","host"' "$inventory_file" || { echo 'its answer is empty' >errors && return 1; }
}
