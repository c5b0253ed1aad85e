# A Keeper that has lost its volume has no row policies, and a server that follows it shows every row to a user whom they limited.
# So the readiness probe keeps a copy of what SQL has made there, and closes the host if Keeper comes back without it. pulumi up puts it back.
copy=/var/lib/clickhouse/pulumi-sql-users.txt lost=/var/lib/clickhouse/user_files/.pulumi/users-lost.txt checked=/dev/shm/pulumi/users-checked

# close_host also fences each table that had a policy, as connections that are open do not go through the Service.
# A server enforces a policy that was sent to a directory by name only after a reload.
close_host() {
  mkdir -p "${lost%/*}" && echo lost >"$lost"
  ask --multiquery --query "$(sed -n 2p "$copy"); SYSTEM RELOAD USERS" >/dev/null
}

# open_host has the server take up the policies before the fences go.
open_host() {
  ask --multiquery --query "SYSTEM RELOAD USERS; $(sed -n 3p "$copy"); SYSTEM RELOAD USERS" >/dev/null && rm "$lost"
}

# check_users QUERY fails if it cannot tell. While Keeper is away, a server keeps the policies that it has.
check_users() {
  found=$(ask --queries-file "$1") || return
  read -r tree is_restored _ <<EOF
$found
EOF
  kept_tree=$tree kept_entities=0
  [ ! -s "$copy" ] || read -r kept_tree _ kept_entities _ <"$copy"
  if [ "$tree" != "$kept_tree" ] && [ "$kept_entities" != 0 ] && [ "$is_restored" != 1 ]; then
    close_host
    return
  fi
  [ ! -e "$lost" ] || open_host || return
  # A full volume leaves the last copy as it is, and takes no host out of the Service.
  [ "$found" = "$(cat "$copy" 2>/dev/null)" ] || { (umask 077 && printf '%s\n' "$found" >"$copy.new") && mv "$copy.new" "$copy"; }
  date +%s >"$checked"
}

# require_users QUERY ends the probe unless the host is known to have its policies. It asks Keeper at most every five seconds.
require_users() {
  last=$(cat "$checked" 2>/dev/null)
  if [ -e "$lost" ] || [ $(($(date +%s) - ${last:-0})) -ge 5 ]; then check_users "$1" || rm -f "$copy.new"; fi
  [ ! -e "$lost" ] || { echo "Keeper has lost the users and row policies that SQL made. Run pulumi up, which puts them back." && exit 1; }
  [ -e "$checked" ] || { echo "This host has not yet read its users and row policies from Keeper." && exit 1; }
}
