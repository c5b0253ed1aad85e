# shellcheck shell=sh
# Needs kubernetes.sh, put.sh and the setting CLASS.

# give_class CLAIM is for a claim that has no class and has never bound. The caller must look whether it worked.
give_class() {
  claim_path=/api/v1/namespaces/$NAMESPACE/persistentvolumeclaims/$1
  ! api "$claim_path" "$SQL_GIVE_CLASS" --param_class="$CLASS" >claim.json || ! grep -q . claim.json || put "$claim_path" claim.json
}
