package step

// Rehearse has a server of the new version load the live definitions.
type Rehearse struct{}
