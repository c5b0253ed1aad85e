package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Version is a ClickHouse image tag.
type Version string

// Series is a ClickHouse release: its year and month.
type Series struct{ Major, Minor int }

var (
	oldestSeries = Series{24, 3}
	versionTag   = regexp.MustCompile(`^(\d{1,3})\.(\d{1,2})([.-][\w.-]{1,120})?$`)
)

// Series returns the release that the tag starts with, or zero if it starts with none.
func (v Version) Series() Series {
	match := versionTag.FindStringSubmatch(string(v))
	if match == nil {
		return Series{}
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return Series{major, minor}
}

// AtLeast reports whether the tag is of that patch or of anything later. A tag with no patch follows the latest of its series.
func (v Version) AtLeast(major, minor, patch int) bool {
	if series := (Series{major, minor}); v.Series() != series {
		return series.Before(v.Series())
	}
	var own int
	_, err := fmt.Sscanf(string(v), "%d.%d.%d", &major, &minor, &own)
	return err != nil || own >= patch
}

// hangsOnCluster reports whether ON CLUSTER statements hang on this version.
// Such a server registers in Keeper only as it starts, which is before the operator lists it in its cluster.
func (v Version) hangsOnCluster() bool {
	return v.AtLeast(25, 8, 10) && !v.AtLeast(25, 8, 17) || v.AtLeast(25, 10, 0) && !v.AtLeast(25, 11, 10) || v.AtLeast(25, 12, 0) && !v.AtLeast(25, 12, 4)
}

func (s Series) String() string { return fmt.Sprintf("%d.%d", s.Major, s.Minor) }

// Before reports whether s was released earlier than other.
func (s Series) Before(other Series) bool {
	return cmp.Or(cmp.Compare(s.Major, other.Major), cmp.Compare(s.Minor, other.Minor)) < 0
}

func (v Version) check(check *rule.Check, path rule.Path) {
	bare := Version(strings.TrimPrefix(string(v), "v"))
	switch on := check.On(path); {
	case bare.Series() == Series{}:
		on.Refuse(`%q does not start with major.minor, so any restart could change the release. Use a tag such as "25.8.2".`, v)
	case bare != v:
		on.Refuse("%q is how releases are named, but image tags have no v, and no -stable or -lts. Use a tag such as \"25.8.2\".", v)
	case strings.Contains(strings.ToLower(string(v)), "distroless"):
		on.Refuse("%q is an image with no shell, which the servers, the probes and the Jobs need. Use the same tag without -distroless.", v)
	case v.Series().Before(oldestSeries):
		on.Refuse("%q is too old. Use %s or later.", v, rule.Public(oldestSeries.String()))
	}
}
