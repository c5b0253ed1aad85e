# shellcheck shell=sh disable=SC2034
# For a Job that runs before the installation changes. /live has the config.d that the servers have now, if there are servers.
# It needs the setting HOST_PREFIX.

# live_hosts prints the name of each host that the operator has told the others of.
live_hosts() { grep -so "<host>${HOST_PREFIX}[0-9]*-[0-9]*[.<]" /live/chop-generated-remote_servers.xml | sed 's/^<host>//; s/.$//' | sort -u; }

# The servers may not have this update's TLS yet.
SECURE=false
! grep -sq '<secure>1</secure>' /live/chop-generated-remote_servers.xml || SECURE=true
