package spec

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// The users that every cluster has, or may have.
const (
	AdminUser    = "admin"
	DefaultUser  = "default"
	JobsUser     = "pulumi_jobs"
	SchemaUser   = "pulumi_schema"
	MetricsUser  = "pulumi_metrics"
	OperatorUser = "clickhouse_operator"
)

// OwnPrefix starts the names of this package's own users, profiles and databases.
const OwnPrefix = "pulumi_"

// Login is what every kind of user has.
type Login struct {
	Password          Password          `pulumi:"password,optional" provider:"secret"`
	PasswordSHA256Hex string            `pulumi:"passwordSha256Hex,optional" provider:"secret"`
	PasswordRevision  string            `pulumi:"passwordRevision,optional"`
	NetworksIP        []string          `pulumi:"networksIp,optional"`
	Database          string            `pulumi:"database,optional"`
	Profile           string            `pulumi:"profile,optional"`
	Settings          Settings          `pulumi:"settings,optional"`
	Quota             string            `pulumi:"quota,optional"`
	ConnectionSecret  *ConnectionSecret `pulumi:"connectionSecret,optional"`
}

// Annotate declares descriptions and defaults.
func (l *Login) Annotate(a infer.Annotator) {
	a.Describe(&l.Password, "A password of 8 to 256 characters. If you give no password in any form, one is generated.")
	a.Describe(&l.PasswordSHA256Hex, "The password's SHA-256 hash in hex, instead of the password. The connection Secret then has no password.")
	a.Describe(&l.PasswordRevision, "Any text. Change it to rotate a generated password. "+
		"For a user with `passwordSecretRef`, a change restarts the servers so that they read that Secret again.")
	a.Describe(&l.NetworksIP, "The IP addresses and CIDR ranges that the user may connect from, such as `10.0.0.0/8`. Default: `::/0`, which is any address.")
	a.Describe(&l.Database, "The database named in the connection Secret. If it is listed in the cluster's `databases`, it is also the user's default database. "+
		"This grants no access to it.")
	a.SetDefault(&l.Database, DefaultDatabase)
	a.Describe(&l.Profile, "The user's settings profile: a name from the cluster's `profiles`, or `readonly`.")
	a.Describe(&l.Settings, "Query settings for this user, which override those of `profile`. A value is text, a number or a boolean.")
	a.Describe(&l.Quota, "The user's quota: a name from the cluster's `quotas`.")
	a.Describe(&l.ConnectionSecret, "The Secret that is created with the user's connection details and credentials, for `envFrom`.")
	a.SetDefault(&l.ConnectionSecret, ConnectionSecret{})
}

// Account is a user, wherever it was declared.
type Account struct {
	*Login
	Rights
	Name          string
	HasRowFilters bool
	Kind          PasswordKind
	SecretRef     *PasswordSecretRef
	// Path is the block of inputs that declares it.
	Path rule.Path
}

// Reads returns the paths of the account's name, and of other inputs of its own.
func (a *Account) Reads(inputs ...string) []rule.Path {
	paths := []rule.Path{a.Path.Key("name")}
	for _, input := range inputs {
		paths = append(paths, a.Path.Key(input))
	}
	return paths
}

func (a *Account) check(check *rule.Check) {
	a.Kind = a.checkPassword(check, a.Path)
	if a.SecretRef != nil {
		checkSecretKey(check, a.Path.Key("passwordSecretRef"), a.SecretRef.Name, a.SecretRef.Key)
	}
	a.checkNetworks(check, a.Path.Key("networksIp"))
	checkDatabaseName(check, a.Path.Key("database"), a.Database)
	for _, input := range [][2]string{{"profile", a.Profile}, {"quota", a.Quota}} {
		if at := a.Path.Key(input[0]); check.Given.Has(at) {
			checkAccessName(check.On(at), input[1])
		}
	}
	checkSettingsTree(check, a.Path.Key("settings"), a.Settings, reservedOwnSettings)
	a.Rights.check(check, a.Path)
	a.requireRights(check)
	a.HasRowFilters = check.Given.Has(a.Path.Key("rowFilters"))
	a.ConnectionSecret.check(check, a.Path.Key("connectionSecret"))
}

// Such a name becomes an XML element, where ClickHouse takes a dot for another level.
var accessName = regexp.MustCompile(`^[A-Za-z_][\w-]{0,62}$`)

// checkAccessName checks the name of a user, role, profile or quota.
func checkAccessName(on rule.Rule, name string) {
	switch {
	case !accessName.MatchString(name):
		on.Refuse("%q is not a name that ClickHouse's configuration can hold. Use up to 63 letters, digits, underscores and dashes, "+
			"with a letter first.", name)
	case name == OperatorUser || strings.HasPrefix(name, OwnPrefix):
		on.Refuse("%q belongs to the operator or to this package. Use another name; for every right, use the cluster's admin.", name)
	}
}

func checkUserName(check *rule.Check, path rule.Path, name string) {
	if name == DefaultUser || name == AdminUser {
		check.On(path).Refuse("%q is a user that the cluster has already. Use another name, or configure the cluster's admin.", name)
	}
	checkAccessName(check.On(path), name)
	warnOfSecretNames(check, path)
}

func (l *Login) checkNetworks(check *rule.Check, path rule.Path) {
	if !check.Given.Has(path) {
		l.NetworksIP = []string{"::/0"}
	} else if len(l.NetworksIP) == 0 {
		check.On(path).Refuse("is empty, which could mean nowhere or anywhere. Name a range, or leave it out for anywhere.")
	}
	for i, network := range l.NetworksIP {
		_, notRange := netip.ParsePrefix(network)
		if address, err := netip.ParseAddr(network); notRange != nil && (err != nil || address.Zone() != "") {
			check.On(path.Index(i)).Refuse("%q is not an address or a range. Give each its own entry, as in 10.0.0.0/8.", network)
		}
	}
}

// Statement returns SQL without Windows line ends, and without trailing semicolons or white space.
func Statement(text string) string {
	return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "; \t\n")
}
