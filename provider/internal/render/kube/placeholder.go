package kube

import (
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A placeholder stands for text that another resource produces, and is filled in when its object is registered. It must be a whole value.
// No input can spell one, because NUL is refused.
const (
	TaskID              = "\x00taskID"
	KeeperTaskID        = "\x00keeperTaskID"
	RoleARN             = "\x00roleARN"
	ClusterID           = "\x00clusterID"
	KeeperApplied       = "\x00keeperApplied"
	UsersDigest         = "\x00usersDigest"
	JobsPassword        = "\x00jobsPassword"
	JobsHash            = "\x00jobsHash"
	MetricsPassword     = "\x00metricsPassword"
	MetricsHash         = "\x00metricsHash"
	ClusterSecret       = "\x00clusterSecret"
	InterserverPassword = "\x00interserverPassword"
	MountedFiles        = "\x00mountedFiles"
	PinnedImage         = "\x00pinnedImage"
	UserOwner           = "\x00owner"
	UserFileText        = "\x00userFileText"
	Applied             = "\x00applied"
	LastPreflight       = "\x00lastPreflight"
	RehearsalDue        = "\x00rehearsalDue"
	JobDigest           = "\x00jobDigest"
	JobName             = "\x00jobName"
	EarlierSteps        = "\x00earlierSteps"
	ResourceID          = "\x00resourceID"
	SchemaSource        = "\x00schemaSource"
	Witness             = "\x00witness"
	Holder              = "\x00holder"
	OperatorPassword    = "\x00operatorPassword"
	OperatorHash        = "\x00operatorHash"
)

// PasswordOf is the placeholder for a user's password.
func PasswordOf(a *spec.Account) string { return "\x00password:" + a.Name }

// HashOf is the placeholder for the hash of a user's password.
func HashOf(a *spec.Account) string { return "\x00hash:" + a.Name }

// Encoded is the placeholder for another one's text in base64.
func Encoded(placeholder string) string { return placeholder + ".base64" }

// HasPlaceholder reports whether text is a placeholder, or has one inside it.
func HasPlaceholder(text string) bool { return strings.Contains(text, "\x00") }
