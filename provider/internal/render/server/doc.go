// Package server renders the ClickHouseInstallation and the files of a ClickHouse server.
//
// A change to the pod template, or to a setting or file that a server reads only when it starts, restarts users' servers
// when they upgrade this package. Say so in CHANGELOG.md.
package server
