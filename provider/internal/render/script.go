package render

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
)

//go:embed scripts/*.sh
var scripts embed.FS

// script joins scripts of this package, and those that Jobs share, into one.
func script(names ...string) (joined string) {
	for _, name := range names {
		if text, err := scripts.ReadFile("scripts/" + name + ".sh"); err == nil {
			joined += string(text)
		} else {
			joined += lib.Shared(name + ".sh")
		}
	}
	return joined
}
