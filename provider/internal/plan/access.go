package plan

import (
	"fmt"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Backups holds the inputs that decide whether backups are complete and private.
type Backups struct {
	// Collections are the named collections in the configuration. Any other that a server has was made by SQL.
	Collections []string
	IsPrivate   bool
}

// Gaps warns of what backups leave out, and of who else can reach them.
func (b Backups) Gaps(found catalog.Exposure) (warnings []string) {
	for _, name := range found.Collections {
		if !slices.Contains(b.Collections, name) {
			warnings = append(warnings, "The named collection "+name+" was made by SQL, so no backup holds it: declare it in namedCollections, or create it again before a restore.")
		}
	}
	if !b.IsPrivate && len(found.Grantees) > 0 {
		warnings = append(warnings, "With an IAM role, or before version 24.8, "+Some(found.Grantees)+
			" can reach the backups: take away the rights to S3, BACKUP and CREATE TABLE from whom you do not trust with them.")
	}
	return warnings
}

const definerRemedy = "ALTER TABLE … MODIFY DEFINER = <another user> SQL SECURITY DEFINER"

// MissingDefiners says which views fail for want of their user.
func MissingDefiners(definers []catalog.Definer) (problems []string) {
	for _, d := range definers {
		if d.IsMissing {
			problems = append(problems, fmt.Sprintf("The view %s runs as the user %s, who does not exist, so it fails, and so does each insert that feeds it: "+
				"add that user, or run %s on each host.", d.View, d.User, definerRemedy))
		}
	}
	return problems
}

// NeededDefiner says why one of the users may not be removed. It is empty if none is the definer of a view.
func NeededDefiner(removed []string, answers []catalog.Answer[[]catalog.Definer]) string {
	for _, user := range removed {
		var views []string
		for _, answer := range answers {
			if answer.Err != nil {
				return fmt.Sprintf("%s does not answer, so it is not known whether a view runs as the user %s. Keep that user until it does.", answer.Host, user)
			}
			for _, d := range answer.Value {
				if d.User == user {
					views = append(views, d.View)
				}
			}
		}
		if views != nil {
			return fmt.Sprintf("the user %s is the DEFINER of %s. Without that user the view fails, and so does each insert that feeds it. "+
				"First drop the view, or run %s, on each host.", user, Some(slices.Compact(slices.Sorted(slices.Values(views)))), definerRemedy)
		}
	}
	return ""
}
