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
