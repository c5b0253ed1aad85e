# shellcheck shell=sh disable=SC2154
# It needs client.sh, and the setting FILTERED_USERS.

# warn_about_filters HOST... adds a line to the file `warnings` for each row filter that hides nothing.
warn_about_filters() {
  [ -n "$FILTERED_USERS" ] || return 0
  : >about-filters
  for host in "$@"; do
    sql "$host" "list the row filters of ${host%%.*}" "$SQL_IDLE_FILTERS" --param_users="$FILTERED_USERS"
    printf '%s\n' "$answer" | sed -n 's/^warn //p' >>about-filters
  done
  sort -u about-filters >>warnings
}
