# shellcheck disable=SC2034
# What Jobs that reach the object store share. It needs the setting SERIES.

# A prefix may hold name=value, which ClickHouse would take for a Hive partition. This flag of the client stops that. It came with 24.8.
case $SERIES in
24.[3-7]) NO_HIVE= ;;
*) NO_HIVE=--use_hive_partitioning=0 ;;
esac

# store_problem PURPOSE ACTION KEYS_REMEDY explains the error in the file `errors`. The store's own message could quote a key.
store_problem() {
  case $(cat errors) in
  *InvalidAccessKeyId* | *SignatureDoesNotMatch* | *INVALID_ACCESS_KEY_ID* | *'Access Key Id you provided'* | *'signature we calculated'*)
    echo "objectStore.auth: the store does not accept the keys. $3" ;;
  *'certificate verify failed'* | *'CERTIFICATE_VERIFY_FAILED'* | *'Certificate validation error'*)
    echo "objectStore.ca: the store's certificate is not trusted. Name a Secret with its CA, and check that it names the endpoint. If you have changed what that Secret holds, give it a new name." ;;
  *NoSuchBucket* | *'bucket does not exist'*)
    echo "objectStore: the bucket for $1 does not exist. Create it, correct its name, or set createBucket." ;;
  *AccessDenied* | *'Access Denied'* | *'code: 403'*)
    echo "objectStore.auth: the policy does not let this login $2 the place for $1. Give it that of status.storage.policyJson." ;;
  *) echo "objectStore: could not $2 the place for $1: $(reason <errors)" ;;
  esac
}
