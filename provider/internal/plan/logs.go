package plan

import (
	"regexp"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

var renamedLog = regexp.MustCompile(`^(.*_log)_\d+$`)

// TrimLogs returns the statements that give a TTL to the system logs that a server no longer writes, and so no longer alters.
// It renames a log's table whenever its definition changes. ttls has the TTL of each log, and off lists those that are switched off.
func TrimLogs(tables []string, ttls map[string]string, off map[string]bool) (statements []string) {
	for _, table := range tables {
		log := table
		if match := renamedLog.FindStringSubmatch(table); match != nil {
			log = match[1]
		}
		if ttls[log] != "" && (log != table || off[log]) {
			statements = append(statements, "ALTER TABLE system."+live.Identifier(table)+" MODIFY TTL "+ttls[log])
		}
	}
	return statements
}
