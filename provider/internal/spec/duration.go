package spec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Duration is a length of time with its unit, such as 1h30m.
type Duration string

// Or returns the duration in whole seconds, or fallback if there is none.
func (d Duration) Or(fallback time.Duration) time.Duration {
	parsed, err := time.ParseDuration(string(d))
	if err != nil {
		return fallback
	}
	return parsed.Round(time.Second)
}

var daysOrWeeks = regexp.MustCompile(`^(\d{1,4})(d|days?|w|weeks?)$`)

// inHours respells days and weeks, which Go's durations lack, and takes out spaces and capitals.
func (d Duration) inHours() Duration {
	text := strings.ToLower(strings.Join(strings.Fields(string(d)), ""))
	if match := daysOrWeeks.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1]) // the pattern admits only digits
		text = fmt.Sprint(count*map[byte]int{'d': 24, 'w': 168}[match[2][0]], "h")
	}
	return Duration(text)
}

func (d Duration) checkTimeout(check *rule.Check) {
	const path = "timeout"
	if !check.Given.Has(path) {
		return
	}
	switch parsed, err := time.ParseDuration(string(d)); {
	case err != nil:
		check.On(path).Refuse("%q is not a duration. Give a unit of s, m or h, as in 600s, 10m or 1h30m.", d)
	case parsed < 10*time.Second:
		check.On(path).Refuse("%q is too short for a pod to start. Use 10s or more.", d)
	}
}
