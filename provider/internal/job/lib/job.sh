set -eu
: "${HIDE_DETAILS:?is not set}"

# fail REASON ends the Job with the one line that Pulumi shows.
fail() {
  printf '%s\n' "$*" | tr '\n' ' ' | cut -c1-900 | sed 's/ *$//' | tee /dev/termination-log >&2
  exit 1
}

# reason picks the error out of ClickHouse's output. It could quote a secret input, so then only its code is kept.
reason() {
  output=$(tr -d '\000' | sed -e '/^[0-9]*\. /d' -e '/^ *(version /d' -e '/^(query: /d')
  line=$(printf '%s\n' "$output" | grep -a 'Code: [0-9]' | tail -n 1 | sed 's/^.*\(Code: [0-9]*\. DB::\)/\1/')
  [ -n "$line" ] || line=$(printf '%s\n' "$output" | sed -n 's/^.*<\(Error\|Fatal\)> //p' | tail -n 1)
  [ -n "$line" ] || line=$(printf '%s\n' "$output" | grep -a . | tail -n 1)
  if [ -z "$line" ]; then
    echo 'It printed no error.'
  elif [ "$HIDE_DETAILS" = true ]; then
    echo "$(printf '%s\n' "$line" | grep -o '^Code: [0-9]*' || echo 'An error') (the rest is hidden, as the configuration holds a secret)"
  else
    printf '%s\n' "$line" | sed -e 's/DB::[A-Za-z]*Exception: //g' -e 's/Received from [^ ]* //' -e 's/,* Stack trace.*//' \
      -e 's/ (version [0-9].*//' -e 's/ Expected one of:.*//' | cut -c1-500
  fi
}

# if_stopped REASON sets the line that Pulumi shows if Kubernetes ends the Job at its deadline.
if_stopped() { printf '%s\n' "$*" >stop-reason; }

# run FUNCTION is the last line of every Job. The function runs in the background, as a shell takes no signal while it waits for a command.
run() {
  if_stopped 'The Job did not finish in time. Raise timeout.'
  trap 'fail "$(cat stop-reason)"' TERM
  "$1" &
  wait $!
}
