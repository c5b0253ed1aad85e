# shellcheck shell=bash
# The parts of make test-full, and the record of those that have passed. run.sh sources this.
#
# A part should take under 20 minutes on two cores. Each of the two tables ends with a line for all that it does not name,
# and the first line that matches wins. So every test is in exactly one part, also one that is added later.

# loopback_part FOLDER prints the part of a package under provider/internal.
loopback_part() {
  case $1 in
  step/convert) echo loopback-convert ;;
  step/repair) echo loopback-replicas ;;
  testing/model) echo loopback-model ;;
  job/backup | step/restore | job/drill | job/prune) echo loopback-backups ;;
  step | step/upgrade) echo loopback-steps ;;
  job/preflight | render/*) echo loopback-configuration ;;
  *) echo loopback-other ;;
  esac
}

# e2e_part FILE prints the part of a file of tests/e2e.
e2e_part() {
  case ${1%_test.go} in
  users | tls) echo access ;;
  network | keeper) echo network ;;
  application | examples) echo applications ;;
  backup | tutorial) echo backups ;;
  bucket | platform | pod) echo buckets ;;
  connection | stuck) echo connections ;;
  failure | progress) echo failures ;;
  review | replaced) echo reviews ;;
  growth) echo growth ;;
  moves) echo moves ;;
  loss) echo losses ;;
  interrupted | overtaken) echo interruptions ;;
  replicated | manual) echo replication ;;
  seeded) echo seeds ;;
  update | configuration | adopt) echo updates ;;
  upgrade) echo upgrades ;;
  install) echo installs ;;
  class | volume | destroy) echo volumes ;;
  *) echo other ;;
  esac
}

# loopback_packages PART prints the folder of each of its packages: those whose tests use a server on loopback. An empty PART means all.
loopback_packages() {
  local packages folder
  packages=$(go list -f '{{.ImportPath}} {{join .TestImports " "}} {{join .XTestImports " "}} ' ./... | grep '/testing/loopback ' | cut -d' ' -f1 | cut -d/ -f4-) || return
  for folder in $packages; do
    [[ $1 && $(loopback_part "${folder#provider/internal/}") != "$1" ]] || echo "./$folder"
  done
}

# tests_in FILE prints a pattern for each of its tests.
tests_in() { sed -n 's/^func \(Test[^(]*\)(.*testing\.T).*/^\1$/p' "$1"; }

# e2e_pattern PART prints a pattern for go test -run.
e2e_pattern() {
  local file
  for file in tests/e2e/*_test.go; do
    [[ $(e2e_part "${file##*/}") != "$1" ]] || tests_in "$file"
  done | paste -sd'|'
}

# parts prints their names. One seed takes as long as a part may, so each is a part.
parts() {
  local packages name
  packages=$(loopback_packages "") || return
  echo engine
  for name in $packages; do loopback_part "${name#./provider/internal/}"; done | sort -u
  for name in tests/e2e/*_test.go; do
    [[ -z $(tests_in "$name") ]] || e2e_part "${name##*/}"
  done | sort -u | sed 's/^seeds$/seed-0 seed-1 seed-2/' | tr ' ' '\n'
}

# own_tests PART prints the paths of its tests, for git. The part engine also checks the manual and the generated files, so it has all.
own_tests() {
  local file
  case $1 in
  engine) echo . ;;
  loopback-*) loopback_packages "$1" ;;
  *)
    for file in tests/e2e/*_test.go; do
      [[ $(e2e_part "${file##*/}") != "${1/seed-?/seeds}" ]] || echo "$file"
    done
    ;;
  esac
}

# record PART prints the name of the file that exists once the part has passed. It is made of git's ids of the product code and of
# the part's own tests, with what is not committed yet. So an edit of either starts a new record, and a commit of what has passed does not.
record() {
  local product tests
  # shellcheck disable=SC2154 # run.sh makes it
  local -x GIT_INDEX_FILE=$scratch/index
  git read-tree HEAD && git add --all || return
  product=$(git ls-files --stage main.go go.mod go.sum provider ':!*_test.go' ':!*/testdata/*' ':!provider/internal/testing' | git hash-object --stdin)
  tests=$(own_tests "$1" | xargs git ls-files --stage | git hash-object --stdin)
  echo "$LAB_CACHE/passed/$product/$1-$tests"
}

# report prints what the record says of each part, and fails unless all have passed.
report() {
  local file names part missing=() here
  names=$(parts)
  here=$(git rev-parse --short HEAD)
  [[ -z $(git status --porcelain) ]] || here+=" with its edits"
  for part in $names; do
    file=$(record "$part")
    if [[ -f $file ]]; then printf '%-24s %s\n' "$part" "$(<"$file")"; else missing+=("$part"); fi
  done
  if ((${#missing[@]})); then
    echo "Not passed at $here: ${missing[*]}. Run one with make test-full PART=${missing[0]}, or all of them with make test-full."
    return 1
  fi
  echo "Every part has passed at $here. None has Python on the engine (make test-python), or the tests that need AWS or a newer Kubernetes provider (make test-cluster)."
}
