package render

import "embed"

//go:embed scripts/*.sh
var scripts embed.FS

// script joins embedded scripts into one.
func script(names ...string) string {
	var joined []byte
	for _, name := range names {
		text, err := scripts.ReadFile("scripts/" + name + ".sh")
		if err != nil {
			panic(err)
		}
		joined = append(joined, text...)
	}
	return string(joined)
}
