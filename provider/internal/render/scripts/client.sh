# shellcheck shell=sh disable=SC2034
# Talks to a server as the Jobs' user.

# client HOST ARGUMENT... leaves a failure in the file `errors`.
client() { clickhouse-client --connect_timeout 5 --format TabSeparatedRaw --host "$@" 2>errors; }

try_sql() { client "$HOST" --query "$1" </dev/null; }

# sql WHAT STATEMENT leaves the result in $answer.
sql() { answer=$(try_sql "$2") || fail "Could not $1: $(reason <errors)"; }
