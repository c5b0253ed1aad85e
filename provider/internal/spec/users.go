package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Admin is the user who manages the cluster.
type Admin struct {
	Enabled bool `pulumi:"enabled,optional" input:"known"`
	Login
	PasswordSecretRef *PasswordSecretRef `pulumi:"passwordSecretRef,optional" input:"known"`
}

// Annotate declares descriptions and defaults.
func (u *Admin) Annotate(a infer.Annotator) {
	a.Describe(u, "The user `admin`. It has every privilege, except for the table engines that the cluster denies to all users.")
	a.Describe(&u.Enabled, "Whether the user and its connection Secret exist.")
	a.SetDefault(&u.Enabled, true)
	u.Login.Annotate(a)
	a.Describe(&u.PasswordSecretRef, passwordSecretRefDescription)
}

// User is a user that is declared with its cluster.
type User struct {
	Name string `pulumi:"name" input:"known"`
	Login
	Rights
	PasswordSecretRef *PasswordSecretRef `pulumi:"passwordSecretRef,optional" input:"known"`
}

// Annotate declares descriptions and defaults.
func (u *User) Annotate(a infer.Annotator) {
	a.Describe(u, "A user, and the Secret with its credentials.")
	a.Describe(&u.Name, "The user's name: up to 63 letters, digits, underscores and dashes, with a letter first.")
	u.Login.Annotate(a)
	u.Rights.Annotate(a)
	a.Describe(&u.PasswordSecretRef, passwordSecretRefDescription)
}

// Accounts returns the cluster's users in order, and then admin if there is one.
func (c *Cluster) Accounts() []*Account { return c.accounts }

// VariableID is the account's part in the names of environment variables.
func (a *Account) VariableID() string { return strings.ToUpper(strings.ReplaceAll(a.Name, "-", "")) }

func (c *Cluster) listAccounts() (accounts []*Account) {
	for i := range c.Users {
		u := &c.Users[i]
		accounts = append(accounts, &Account{Login: &u.Login, Name: u.Name, Rights: u.Rights, SecretRef: u.PasswordSecretRef, Path: rule.Path("users").Index(i)})
	}
	if c.Admin.Enabled {
		accounts = append(accounts, &Account{Login: &c.Admin.Login, Name: AdminUser, SecretRef: c.Admin.PasswordSecretRef, Path: "admin"})
	}
	return accounts
}

func (c *Cluster) checkUsers(check *rule.Check) {
	for i, u := range c.Users {
		checkUserName(check, rule.Path("users").Index(i).Key("name"), u.Name)
	}
	byName, byVariable, inFiles := map[string]*Account{}, map[string]*Account{}, namesIn(c.Files)
	for _, a := range c.accounts {
		a.check(check)
		at := a.Path.Key("name")
		if first := byName[a.Name]; first != nil {
			check.On(at, first.Reads()...).Refuse("%q is also the name of %s. Keep one of them.", a.Name, rule.Public(first.Path))
		}
		if first := byVariable[a.VariableID()]; first != nil && a.SecretRef != nil {
			check.On(at, first.Reads()...).Refuse("%q and %q would read their passwords from one environment variable. "+
				"Make the names differ in more than case and dashes.", a.Name, first.Name)
		}
		if slices.Contains(inFiles["users"], a.Name) {
			check.On(at, "files").Refuse("%q is also declared in files, and the two would be merged. Keep one of them.", a.Name)
		}
		if byName[a.Name] = a; a.SecretRef != nil {
			byVariable[a.VariableID()] = a
		}
	}
	c.checkProfilesAndQuotas(check, inFiles)
	c.checkRoles(check, namesIn(c.givenFiles()))
	if !check.Given.Has("replicateSqlUsers") {
		c.ReplicateSQLUsers = c.Hosts() > 1 && c.HasKeeper()
	}
	if c.ReplicateSQLUsers && !c.HasKeeper() {
		check.On("replicateSqlUsers", KeeperInputs...).Refuse("keeps users in Keeper, and this cluster has none. Set keeper.enabled: true.")
	}
	if c.ReplicateSQLUsers && c.SetsKeeperIdentity() {
		check.On("replicateSqlUsers", slices.Concat(KeeperInputs, ConfiguredInputs)...).Refuse("could not put the users back into a lost Keeper, as zookeeper/identity " +
			"gives the servers a login that the plugin lacks. Move that to keeper.external.identitySecretRef, or add replicateSqlUsers: false.")
	}
	c.checkRightsInFiles(check)
}

// checkRightsInFiles refuses a user in XML to whom ClickHouse would give every right, because it lists none.
func (c *Cluster) checkRightsInFiles(check *rule.Check) {
	files := c.givenFiles()
	declaredIn, isLimited := map[string]string{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if document := etree.NewDocument(); strings.HasPrefix(name, UsersFolder) && document.ReadFromString(files[name]) == nil {
			for _, element := range document.FindElements("/*/users/*/*") {
				user := element.Parent().Tag
				isLimited[user] = isLimited[user] || element.Tag == "grants"
				if waysToLogIn.MatchString(element.Tag) {
					declaredIn[user] = name
				}
			}
		}
	}
	for _, user := range slices.Sorted(maps.Keys(declaredIn)) {
		input := overriddenFiles
		if _, isGiven := c.Files[declaredIn[user]]; isGiven {
			input = "files"
		}
		if !isLimited[user] {
			check.On(input.Key(declaredIn[user]), ConfiguredInputs...).Refuse("the user %s has no grants, so ClickHouse would give it every right. "+
				"Add <grants><query>GRANT ALL ON *.*</query></grants> to it, or the grants that it needs. They take the place of allow_databases and access_management.", user)
		}
	}
}

var waysToLogIn = regexp.MustCompile(`^(no_password|password\w*|ldap|kerberos|ssl_certificates|ssh_keys|http_authentication|auth_methods)$`)
