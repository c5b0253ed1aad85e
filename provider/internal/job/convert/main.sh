#!/bin/sh
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
fail "replicateTables: is not built yet."
