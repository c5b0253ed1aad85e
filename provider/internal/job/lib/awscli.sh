# For a Job in the image of the AWS CLI. It needs the settings lib.Bucket, and $FAILURE, which opens each error.

# Without the cluster's own login, the AWS CLI would fall back to the node's.
export HOME=/tmp AWS_DEFAULT_REGION="$REGION" AWS_EC2_METADATA_DISABLED=true

if [ -n "$ADDRESSING" ]; then
  export AWS_CONFIG_FILE=/tmp/aws.ini
  printf '[default]\ns3 =\n  addressing_style = %s\n' "${ADDRESSING%Hosted}" >"$AWS_CONFIG_FILE"
fi
[ -z "${PULUMI_S3_CA:-}" ] || export AWS_CA_BUNDLE="$PULUMI_S3_CA"

store() { aws ${ENDPOINT:+--endpoint-url "$ENDPOINT"} "$@" 2>errors </dev/null || fail "$FAILURE: $(reason <errors)"; }

# list FILE PREFIX QUERY [ARGUMENT...] writes what the store has under a prefix. Where that is nothing, the AWS CLI prints None.
list() {
  list_file=$1 list_prefix=$2
  shift 2
  store s3api list-objects-v2 --bucket "$BUCKET" --prefix "$list_prefix" --output text --query "$@" >"$list_file"
  grep -q . "$list_file" || fail "$FAILURE: the store's list of $list_prefix is empty."
}
