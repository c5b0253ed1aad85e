package spec

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// The folders that ClickHouse merges into its server and user configuration.
const (
	ConfigFolder = "config.d/"
	UsersFolder  = "users.d/"
)

// ConfigRoot holds those folders on a server.
const ConfigRoot = "/etc/clickhouse-server/"

// StorageRecordFile is what a server compares the record on its volume with.
const StorageRecordFile = ConfigFolder + "pulumi-storage.txt"

var (
	filePath = regexp.MustCompile(`^(config|users)\.d/[A-Za-z0-9_][\w.-]{0,199}$`)
	// The operator's files, and ours.
	reservedFile = regexp.MustCompile(`/(chop-|0[12]-clickhouse-|(02-)?pulumi-|system-logs\.xml$)`)
	// ClickHouse merges every XML file in those folders, and stops at any other root, even that of a function or dictionary.
	mergedRoots = []string{"clickhouse", "yandex"}
	// Each of these swaps an element's content for something that cannot be checked here.
	replacingAttributes = []string{"replace", "remove", "incl", "from_env", "from_zk"}
)

func checkFiles(check *rule.Check, input rule.Path, files map[string]string, forServer, forUsers reservations) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		at := input.Key(name)
		switch extension := path.Ext(name); {
		case !filePath.MatchString(name):
			check.OnKey(at).Refuse("is not a place for a file. Write config.d/ or users.d/, " +
				"then a name of letters, digits, dashes, dots and underscores.")
		case reservedFile.MatchString(name):
			check.OnKey(at).Refuse("is a name that this package or the operator uses. Choose another.")
		case extension == ".xml":
			// An editor's line ends must not restart a server.
			files[name] = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(files[name], "\uFEFF"), "\r\n", "\n")) + "\n"
			reserved := forServer
			if strings.HasPrefix(name, UsersFolder) {
				reserved = forUsers
			}
			checkXMLFile(check, at, files[name], reserved)
		case slices.Contains([]string{".xml", ".yaml", ".yml", ".conf"}, strings.ToLower(extension)):
			check.OnKey(at).Refuse("would be loaded as configuration, but the operator applies changes only to files that end in .xml. " +
				"Write it as XML, under such a name.")
		}
	}
}

func checkXMLFile(check *rule.Check, at rule.Path, text string, reserved reservations) {
	// encoding/xml says where a mistake is. etree's own validation refuses even a line end after the root.
	decoder, document := xml.NewDecoder(strings.NewReader(text)), etree.NewDocument()
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err := cmp.Or(decoder.Decode(new(struct{})), document.ReadFromString(text)); err != nil && !errors.Is(err, io.EOF) {
		check.On(at).Refuse("is not well-formed XML, so the server would not start: %v. Correct it.", err)
		return
	}
	switch root := document.Root(); {
	case len(document.ChildElements()) != 1:
		check.On(at).Refuse("does not have one root element, so the server would not start. Wrap it in <clickhouse>.")
	case slices.Contains(mergedRoots, root.Tag):
		checkSection(check, at, root, "", reserved)
	default:
		check.On(at).Refuse("has the root <%s>, so the server would not start. Make the root <clickhouse>.", root.Tag)
	}
}

// checkSection refuses the first thing that would set, replace or remove a reserved setting under section.
func checkSection(check *rule.Check, at rule.Path, section *etree.Element, sectionPath string, reserved reservations) {
	for _, element := range section.ChildElements() {
		name := path.Join(sectionPath, element.Tag)
		if why, ok := reserved.covering(name); ok && (len(element.Attr) > 0 || !isHarmless(name, element.Text())) {
			check.On(at).Refuse("%s %s", name, why)
		}
		if element.Tag == "include" {
			check.On(at).Refuse("%s could bring in a reserved setting. Write the settings in the file itself.", name)
		}
		why, holdsReserved := reserved.inside(name)
		if !holdsReserved {
			continue
		}
		for _, attribute := range replacingAttributes {
			if element.SelectAttr(attribute) != nil {
				check.On(at).Refuse("%s on %s reaches all of that section, and part of it %s", rule.Public(attribute), name, why)
			}
		}
		checkSection(check, at, element, name, reserved)
	}
}
