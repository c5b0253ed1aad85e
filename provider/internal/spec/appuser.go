package spec

import (
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// AppUser is the inputs of ClickHouseUser.
type AppUser struct {
	Attached
	Name string `pulumi:"name,optional"`
	Login
	Rights
	PasswordSource *PasswordSource `pulumi:"passwordSource,optional" input:"known"`

	account *Account
}

// Annotate declares descriptions and defaults.
func (u *AppUser) Annotate(a infer.Annotator) {
	u.Attached.Annotate(a)
	a.Describe(&u.Name, "The user's name: up to 63 letters, digits, underscores and dashes, with a letter first. Default: the Pulumi resource's name.")
	u.Login.Annotate(a)
	u.Rights.Annotate(a)
	a.Describe(&u.PasswordSource, "Takes the password from an existing Secret. Every `pulumi up` reads it again, and stores it in the stack as a secret.")
}

// CheckAndFill applies the rules. It also changes the inputs: it brings them into canonical form, and fills in what is derived from them.
func (u *AppUser) CheckAndFill(resourceName string, check *rule.Check) {
	u.Timeout.checkTimeout(check)
	if !check.Given.Has("name") {
		u.Name = resourceName
	}
	checkUserName(check, "name", u.Name)
	u.account = &Account{Login: &u.Login, Name: u.Name, Rights: u.Rights}
	u.account.check(check)
	if source := u.PasswordSource; source != nil {
		checkSecretKey(check, "passwordSource", source.Name, source.Key)
		if check.Given.Has("passwordSource.namespace") {
			checkDNSLabel(check, "passwordSource.namespace", source.Namespace)
		}
		warnOfSecretNames(check, "passwordSource.name", "passwordSource.namespace")
	}
}

// Account returns the user.
func (u *AppUser) Account() *Account { return u.account }

// FilteredUsers is the user's name if it has rowFilters, and otherwise empty.
func (u *AppUser) FilteredUsers() []string {
	if !u.account.HasRowFilters {
		return nil
	}
	return []string{u.Name}
}
