# shellcheck disable=SC2154
# It needs server.sh, and the setting FILTERED_USERS.

# check_filters fails if the scratch server has loaded a row filter that does not parse.
check_filters() {
  [ -n "$FILTERED_USERS" ] || return 0
  bad=$(scratch --param_users="$FILTERED_USERS" --query "$SQL_BAD_FILTER") && [ -n "$bad" ] || fail "Could not check rowFilters: $(reason <errors)"
  [ "$HIDE_DETAILS" = false ] || [ "$bad" = ok ] || bad='a user'
  [ "$bad" = ok ] || fail "rowFilters: the filter of $bad does not parse, so ClickHouse would show every row. Write one condition, as it would follow WHERE."
}
