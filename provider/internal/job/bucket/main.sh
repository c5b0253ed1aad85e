# Tries each place in the store with the servers' login, under a scratch key.
. ../lib/job.sh
. ../lib/store.sh
. ../lib/owner.sh

# attempt PURPOSE ACTION URL SQL. Before 24.8, ClickHouse takes several statements only with --multiquery.
attempt() {
  if_stopped "objectStore: could not $2 the place for $1 in time. Check endpoint and region."
  answer=$(clickhouse local --config-file logins.xml --path "$(mktemp -d)" --s3_retry_attempts 2 --format TabSeparatedRaw \
    ${NO_HIVE:+"$NO_HIVE"} --param_url="$3" --multiquery --query "$4" 2>errors </dev/null) ||
    fail "$(store_problem "$1" "$2" 'Correct the Secret, and give objectStore.auth.secretRef.revision a new value, so that the servers read it too.')"
  [ "$answer" = ok ] || fail "objectStore: the store gave a wrong answer when asked to $2 the place for $1. Check endpoint and region."
}

# try_writing PURPOSE URL
try_writing() {
  folder=$2/.preflight-$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')
  attempt "$1" 'write to' "$folder/a" "$SQL_WRITE_OBJECT"
  attempt "$1" 'list and read' "$folder/*" "$SQL_READ_OBJECTS"
  attempt "$1" 'delete from' "$folder/a" "$SQL_DELETE_OBJECT"
  attempt "$1" 'find a free key in' "$folder/a" "$SQL_WRITE_NEW_OBJECT; $SQL_DELETE_OBJECT"
}

main() {
  # ClickHouse reads a value from the environment as XML.
  case ${PULUMI_S3_ACCESS_KEY_ID:-}${PULUMI_S3_SECRET_ACCESS_KEY:-} in
  *[[:space:]]*) fail "objectStore.auth.secretRef: a key holds a space or a line end, as echo adds one. Write the Secret without it." ;;
  *[\&\<]* | *[![:print:]]*) fail "objectStore.auth.secretRef: a key holds &, < or a byte-order mark, which ClickHouse cannot read from there. Use another." ;;
  esac
  [ -z "${PULUMI_S3_CA:-}" ] || grep -qs -- '-----BEGIN CERTIFICATE' "$PULUMI_S3_CA" ||
    fail "objectStore.ca: the Secret or its key is missing, or holds no certificate in PEM form. Create it beside the cluster."
  printf %s "$LOGINS" >logins.xml
  [ -z "$STORAGE_URL" ] || try_writing storage "$STORAGE_URL"
  [ -z "$BACKUP_URL" ] || try_writing backup "$BACKUP_URL"
  [ -z "$RESTORE_URL" ] || attempt restore list "$RESTORE_URL/.none/*" "$SQL_LIST_NOTHING"
  [ -z "$STORAGE_URL" ] || attempt storage 'write to' "$STORAGE_URL/$OWNERS/$OWNER" "$SQL_WRITE_OBJECT"
  echo "The store lets this cluster in."
}

run main
