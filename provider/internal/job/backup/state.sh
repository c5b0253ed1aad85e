# shellcheck shell=sh disable=SC2034
# A file on each host's volume says whether it belongs behind the Service: see docs/internals.md. It needs client.sh.

# read_state HOST leaves whole, new, removed or returned in $answer. It fails if the host does not answer.
read_state() { ask "$1" "$SQL_READ_STATE"; }
