# shellcheck shell=sh disable=SC2154
# Reads the tables of the hosts in $whole, and compares them. It needs client.sh and the setting REPLICAS.

is_due() { [ "${CONVERTED_FOR:-0}" -lt "$REPLICAS" ]; }

# survey SQL [ARGUMENT...] writes the file `plan`. Each line has a kind, a host and a text, from findings.sql or from SQL.
survey() {
  mkdir -p surveys
  for host in $whole; do
    ask "$host" "$SQL_SURVEY" --param_host="$host" || fail "replicateTables: could not read the tables of $host: $(reason <errors)"
    printf '%s\n' "$answer" >"surveys/$host"
  done
  survey_sql=$1
  shift
  if ! clickhouse local --format TabSeparatedRaw --multiquery "$@" --query "$SQL_TABLES; $SQL_FINDINGS; $survey_sql; SELECT 'ok'" >plan 2>errors </dev/null ||
    [ "$(tail -n 1 plan)" != ok ]; then
    fail "replicateTables: could not compare the hosts' tables: $(reason <errors)"
  fi
}

# planned KIND [HOST] prints the texts of that kind.
planned() { grep -a "^$1	${2:-[^	]*}	" plan | cut -f3-; }

has() { grep -aq "^$1	" plan; }

# refuse KIND ends the Job with the first finding of that kind.
refuse() { ! has "$1" || fail "replicateTables: $(planned "$1" | head -n 1)"; }
