package catalog

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Crash is how a server's container has ended.
type Crash struct {
	Pod string
	// IsKilled is set if a signal ended it, which leaves no reason in the log.
	IsKilled bool
	Reason   *live.ServerError
}

// ReadCrash explains the last crash of a pod's server container. It returns nil unless that container had the files of the revision taskID.
// Kubelet delivers files late, so a container that starts during an update may still get the old ones.
func ReadCrash(ctx context.Context, k *live.Kube, pod *Pod, taskID string) *Crash {
	read := func(option, value string) string {
		// Kubelet may have removed the log already. The next crash brings another.
		text, _ := k.Log(ctx, pod.Name, url.Values{"container": {spec.ServerContainer}, "previous": {"true"}, option: {value}})
		return text
	}
	if !strings.Contains(read("limitBytes", "2000"), "config.d of "+taskID+" and users.d of "+taskID) {
		return nil
	}
	if _, code := pod.LastEnd(); slices.Contains([]int32{0, 137, 143}, code) {
		return &Crash{Pod: pod.Name, IsKilled: true}
	}
	reason := ReasonInLog(read("tailLines", "300"))
	if reason.Message == "" {
		return nil
	}
	return &Crash{Pod: pod.Name, Reason: reason}
}

var (
	// The official entrypoint looks up keys that a server need not have, and prints a stack trace for each.
	logNoise = regexp.MustCompile(`^\s*$|^\d+\. |^\s*\(version |^\(query: |entrypoint\.sh: explicitly skip |^ClickHouse Database directory appears|` +
		`^Poco::Exception\. Code: 1000, .* Not found: (logger\.\w*|path|tmp_path|user_files_path|format_schema_path|storage_configuration\S*)([ ,]|$)`)
	// These find the line that has the reason, the best first. The last takes any line.
	reasonLines = []*regexp.Regexp{
		regexp.MustCompile(`.*(Code: \d+\. DB::.*)`), regexp.MustCompile(`(Code: \d.*)`), regexp.MustCompile(`<(?:Error|Fatal)> (.*)`), regexp.MustCompile(`(.+)`),
	}
)

// ReasonInLog picks the last error out of what a server and its entrypoint have printed.
func ReasonInLog(log string) *live.ServerError {
	lines := slices.DeleteFunc(strings.Split(log, "\n"), logNoise.MatchString)
	for _, pattern := range reasonLines {
		for _, line := range slices.Backward(lines) {
			if match := pattern.FindStringSubmatch(line); match != nil {
				return live.ParseError(match[1])
			}
		}
	}
	return &live.ServerError{}
}
