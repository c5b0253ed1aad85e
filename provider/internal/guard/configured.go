package guard

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// addConfigured adds facts that list the user's own macros and disks as name=value. A table's Keeper path and data depend on them.
func (g Inputs) addConfigured(configured spec.Configured) {
	var macros, disks []string
	for _, name := range configured.Names("macros") {
		macros = append(macros, name+"="+url.QueryEscape(configured.Text("macros/"+name)))
	}
	for _, name := range configured.Names(spec.DisksSection) {
		at := spec.DisksSection + "/" + name + "/"
		if name == "default" || configured.Text(at+"type") == "cache" {
			continue
		}
		var place []string
		for _, key := range []string{"type", "metadata_type", "disk", "path", "metadata_path", "endpoint"} {
			place = append(place, strings.TrimRight(configured.Text(at+key), "/"))
		}
		// Store only a digest, as an endpoint may include credentials.
		disks = append(disks, fmt.Sprintf("%s=%.4x", name, sha256.Sum256([]byte(strings.Join(place, "\n")))))
	}
	for key, entries := range map[string][]string{"macros": macros, "disks": disks} {
		g.Facts[key], g.Reads[key] = Fact{Value: strings.Join(entries, ","), Path: rule.Path(key)}, spec.ConfiguredInputs
	}
}

// unlessAdded returns a harm for a fact that is a list. Adding entries is safe, and changing or removing one is harmful.
func unlessAdded(harm string) func(change) string {
	return func(c change) string {
		if slices.ContainsFunc(c.from.list(), func(entry string) bool { return !slices.Contains(c.to.list(), entry) }) {
			return harm
		}
		return ""
	}
}
