# shellcheck shell=sh disable=SC2034
installation=/apis/clickhouse-keeper.altinity.com/v1/namespaces/$NAMESPACE/clickhousekeeperinstallations/$NAME
members="labelSelector=clickhouse-keeper.altinity.com/chk=$NAME"
deadline=$(($(date +%s) + TIMEOUT))

# look sets $uid and $status, as revision.sql gives them, and $awaited, which is empty if no member's pod is waiting.
look() {
  api "$installation" "$SQL_REVISION" --param_task="$TASK_ID" >revision && read -r uid status <revision || return
  awaited=$(items "pods?$members" "$SQL_HINT_WAITING") || awaited=
}

summary() {
  case $status in
  Unseen | Skipped) echo 'The operator has not taken up this change of Keeper yet.' ;;
  *) echo "${awaited:-The operator is at work on Keeper. On a new one it pauses for 30 s, and then for 7 s after each member.}" ;;
  esac
}
