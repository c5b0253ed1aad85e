# ClickHouse reads a value from the environment as XML, so each value of a named collection is escaped first.

# escape_collections ACTION calls ACTION with the input and the reason for each value that cannot work. That value is then empty.
escape_collections() {
  for entry in ${PULUMI_COLLECTIONS:-}; do
    variable=PULUMI_COLLECTION_${entry%%:*} entry=${entry#*:} flaw=
    eval "value=\${$variable:-}"
    # The line end and the byte-order mark that a file brings are no part of the value.
    value=$(printf %s "${value#"$(printf '\357\273\277')"}" | LC_ALL=C sed -e "s/$(printf '\r')\$//" -e 's/&/\&amp;/g' -e 's/</\&lt;/g' -e 's/>/\&gt;/g')
    # It also takes a dollar sign and a brace for a reference to another setting. A reference to an empty one parts them.
    value=$(printf %s "$value" | LC_ALL=C sed 's/\([$]\){/\1\1{macros.pulumi_empty}{/g')
    if [ -z "$value" ]; then
      flaw='is missing or empty. Create the Secret with that key, beside the cluster.'
    elif [ "$(printf %s "$value" | LC_ALL=C tr -cd '\001-\010\013-\037' | wc -c)" -gt 0 ]; then
      flaw='holds a control character, which XML cannot represent. Write the Secret as text in UTF-8.' value=
    fi
    export "$variable=$value"
    [ -z "$flaw" ] || "$1" "namedCollections.${entry%%:*}: the value $flaw"
  done
}
