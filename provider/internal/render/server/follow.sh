# All servers mount the same config.d and users.d, so files that are meant for the next pod reach this one while it waits for its turn.
# They could close its ports, or need a variable or a version that it lacks. So the server reads a copy, which follows the mounted
# files for as long as they are for this pod. /dev/shm can always be written, and outlives a restart of the container.
mounted=/etc/clickhouse-server own=/dev/shm/pulumi/etc login=/dev/shm/pulumi/keeper-login.xml

is_for_this_pod() { [ "$(cat "$1/pulumi-pod.txt" 2>/dev/null)" = "${PULUMI_POD_TEMPLATE_DIGEST:-}" ]; }

stamp() { stat -Lc '%n %i %Y %s' "$mounted"/config.d/* "$mounted"/users.d/* "$mounted"/conf.d/* 2>/dev/null; }

# revision_in FOLDER prints the update that the files are from, and a checksum of those that our inputs decide.
revision_in() {
  printf '%s ' "$(cat "$1/pulumi-task.txt")"
  for ours in "$1"/*.xml; do
    case ${ours##*/} in chop-generated-settings.xml) ;; chop-* | 01-* | '~'*) continue ;; esac
    cat "$ours"
  done | cksum
}

# Files change within one update only by a hand edit of the installation, or when that is undone. The server may have started on the edit,
# which the pod's digest cannot show. So mark_hand_edit FOLDER spoils the macro that says what it started with, and pulumi up then restarts it.
# ClickHouse replaces an element only if its other attributes are the same.
mark_hand_edit() {
  current=$(revision_in "$1")
  if [ "${current%% *}" = "${started_on%% *}" ]; then [ "$current" = "$started_on" ] && is_edited=false || is_edited=true; fi
  ! ${is_edited:-false} || echo '<clickhouse><macros><pulumi_started_with optional="true" replace="1">edited</pulumi_started_with></macros></clickhouse>' >"$1/~edited.xml"
}

# copy_folder NAME puts the whole copy in place at once, as kubelet does.
copy_folder() {
  next=$(mktemp -d "$own/.$1.XXXXXX") || return
  for file in "$mounted/$1"/*; do
    case $file in
    *.xml | *.yaml | *.yml | *.conf | */pulumi-pod.txt) cp -L "$file" "$next/" ;;
    *) ln -s "$file" "$next/" ;;
    esac || break
  done
  # conf.d is the operator's alone. It has this host's ports, and changes a little before the pod does.
  [ "$1" != conf.d ] || cp -L "$mounted/config.d/pulumi-pod.txt" "$next/" 2>/dev/null
  [ "$1" != config.d ] || [ -z "${started_on:-}" ] || mark_hand_edit "$next"
  [ "$1" != config.d ] || [ ! -f "$login" ] || ln -s "$login" "$next/~keeper-login.xml"
  unused=$next
  if [ "$(stamp)" != "$seen" ] || [ ! -e "$next/${file##*/}" ]; then
    seen=
  elif is_for_this_pod "$next" || ! is_for_this_pod "$own/$1"; then
    unused=$own/$(readlink "$own/$1" || echo none)
    ln -sfn "${next##*/}" "$own/.link" && mv -fT "$own/.link" "$own/$1"
  elif [ -f "$next/pulumi-keeper_no_restart.xml" ]; then
    # The tables of a single host are converted before its restart, which takes a Keeper.
    mv "$next/pulumi-keeper_no_restart.xml" "$own/$1/"
  fi
  rm -rf "$unused"
}

# follow_login takes up the login to Keeper, in whichever pod. The volume keeps a copy, so that losing the Secret locks no server out.
follow_login() {
  [ -d /etc/pulumi-keeper-login ] || return 0
  kept=/var/lib/clickhouse/pulumi-keeper-login.xml
  text=$(cat /etc/pulumi-keeper-login/login.xml 2>/dev/null || cat "$login" 2>/dev/null || cat "$kept" 2>/dev/null)
  [ "${text:-<clickhouse/>}" != "${followed:-}" ] || return 0
  echo "${text:-<clickhouse/>}" >"$login.new" && mv "$login.new" "$login" && followed=${text:-<clickhouse/>}
  case $text in *identity*) (umask 077 && cp "$login" "$kept.new") && mv "$kept.new" "$kept" ;; esac
}

catch_up() {
  follow_login
  now=$(stamp)
  [ "$now" = "${seen:-}" ] || { seen=$now && copy_folder config.d && copy_folder users.d && copy_folder conf.d; } || seen=
}

follow_configuration() {
  [ "${CLICKHOUSE_CONFIG:-$mounted/config.xml}" = "$mounted/config.xml" ] || return 0
  mkdir -p "$own"
  set +ef
  for entry in "$mounted"/*; do
    case $entry in */config.d | */users.d | */conf.d) ;; *) ln -sfn "$entry" "$own/" ;; esac
  done
  for _ in 1 2 3; do catch_up; done
  [ -n "$seen" ] || { echo "Cannot copy the configuration to $own." >&2 && exit 1; }
  rm -f "$own/config.d/~edited.xml"
  started_on=$(revision_in "$own/config.d")
  while sleep 1; do catch_up; done &
  set -ef
  export CLICKHOUSE_CONFIG=$own/config.xml
}
