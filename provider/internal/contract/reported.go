package contract

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func phaseOf(reported map[string]any, taskID string) Phase {
	switch current := reported["taskID"] == taskID; {
	case current && reported["status"] == "Completed":
		return Ready
	case current && reported["status"] == "Aborted":
		return Failed
	}
	return Installing
}

// ReportedStatus adds to status what the operator reports about the revision taskID. For a cluster that is rendered to files, reported is empty.
func ReportedStatus(status ClusterStatus, reported map[string]any, taskID string, isPaused bool) ClusterStatus {
	count := func(field string) *int {
		n, _, _ := unstructured.NestedNumberAsFloat64(reported, field)
		return new(int(n))
	}
	if endpoint, ok := reported["endpoint"].(string); ok {
		status.Installation.Endpoint = &endpoint
	}
	if reported["taskID"] != taskID {
		return status
	}
	status.Installation.HostsCount = count("hosts")
	status.Installation.HostsCompletedCount = count("hostsCompleted")
	if status.Phase = phaseOf(reported, taskID); status.Phase == Ready {
		if status.Ready = !isPaused; isPaused {
			status.Phase = Paused
		}
		// The operator clears its counters when it is done.
		status.Installation.HostsCompletedCount = count("hosts")
	}
	return status
}

// AbortReason is why the operator has given up on the revision taskID, or empty if it has not.
func AbortReason(reported map[string]any, taskID string) string {
	if phaseOf(reported, taskID) != Failed {
		return ""
	}
	if errors, _ := reported["errors"].([]any); len(errors) > 0 {
		return fmt.Sprint(errors[0])
	}
	return "it gives no reason"
}

// IsSkipped says whether the operator reports the revision taskID of a Keeper as Completed without having worked on it.
// It does so for one that came while it was at work on an earlier one.
func IsSkipped(reported map[string]any, taskID string) bool {
	started, _ := reported["taskIDsStarted"].([]any)
	return phaseOf(reported, taskID) == Ready && !slices.Contains(started, any(taskID))
}

// ReportedKeeperStatus reads what the operator reports about the revision taskID.
func ReportedKeeperStatus(reported map[string]any, taskID string) KeeperStatus {
	phase := phaseOf(reported, taskID)
	return KeeperStatus{Ready: phase == Ready, Phase: phase}
}

// ReportedOperatorStatus reads the status of a Helm release.
func ReportedOperatorStatus(reported map[string]any) OperatorStatus {
	status := OperatorStatus{Phase: Installing}
	status.Version, _ = reported["version"].(string)
	switch reported["status"] {
	case "deployed":
		status.Ready, status.Phase = true, Ready
	case "failed":
		status.Failed, status.Phase = true, Failed
	}
	return status
}
