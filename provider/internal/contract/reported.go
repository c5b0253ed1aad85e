package contract

// Observed is the part of a status that only a look at the cluster can tell. For one that is rendered to files, it has only its phase.
type Observed struct {
	Phase Phase
	// Endpoint is the Service, as the operator reports it.
	Endpoint string
	Hosts    []HostStatus
	Backup   *BackupStatus
}

// With completes a planned status.
func (s ClusterStatus) With(seen Observed, warnings []string) ClusterStatus {
	s.Phase, s.Ready, s.Backup = seen.Phase, seen.Phase == Ready, seen.Backup
	s.Hosts, s.Warnings = append([]HostStatus{}, seen.Hosts...), append([]string{}, warnings...)
	if seen.Endpoint != "" {
		s.Installation.Endpoint = &seen.Endpoint
	}
	if seen.Phase == Ready || seen.Phase == Paused {
		s.Installation.HostsCount, s.Installation.HostsCompletedCount = new(len(seen.Hosts)), new(len(seen.Hosts))
	}
	return s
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
