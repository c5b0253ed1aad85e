// Package server renders the ClickHouseInstallation and the files of a ClickHouse server.
//
// These are released bytes. For the same inputs, the pod template and each setting or file that a server reads only when it starts
// must stay the same in every release, or upgrading this package restarts users' servers. That includes start.sh and passwords.sh,
// down to their comments.
package server
