package resource

import "embed"

//go:embed usage
var examples embed.FS

// usage ends a resource's description with its example, under the heading that the Pulumi Registry expects.
func usage(name string) string {
	text, _ := examples.ReadFile("usage/" + name + ".yaml") // the schema's test sees a missing one
	return "\n\n## Example Usage\n\n```yaml\n" + string(text) + "```"
}
