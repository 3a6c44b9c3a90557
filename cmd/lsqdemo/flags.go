package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
)

// A flagSpec says how a flag is written and what it sets.
type flagSpec struct {
	value   string // what follows the flag; empty for a switch
	purpose string
	set     func(value string) error
}

// single reports whether the flag takes one value, being neither a switch nor a list.
func (f flagSpec) single() bool { return f.value != "" && f.value != "A,B" }

// flags returns those of all commands.
func (j *job) flags() map[string]flagSpec {
	spec, file := &j.spec, &j.file
	return map[string]flagSpec{
		"y":             {"NAME", "the response: a column, or a term such as log(a)", set(&spec.Response, parseName)},
		"x":             {"A,B", "columns, log(a), sqrt(a), a^2 or a:b (default: all other columns)", add(&spec.Predictors, parseNames)},
		"exclude":       {"A,B", "take all other columns for predictors, but not these", add(&spec.Excluded, parseNames)},
		"factor":        {"A,B", "predictors that are categories though they hold numbers", add(&spec.Factors, parseNames)},
		"weights":       {"NAME", "the column of precision weights, 1/variance", set(&spec.Weights, parseName)},
		"no-intercept":  {"", "fit no constant", set(&spec.NoIntercept, parseSwitch)},
		"cov":           {"TYPE", "errors robust to unequal variance: HC0, HC1, HC2 or HC3", set(&j.covariance, keyOf(covariances))},
		"cluster":       {"NAME", "errors robust to correlation within this column's groups", set(&spec.Cluster, parseName)},
		"lags":          {"N", "Newey-West errors, for correlation up to N rows apart", set(&j.lags, parseCount)},
		"level":         {"P", "the level of the intervals (default 0.95)", set(&j.level, parseLevel)},
		"direction":     {"WAY", "forward (default), backward or both", set(&j.direction, keyOf(directions))},
		"criterion":     {"NAME", "bic (default), aic, aicc, or p (enter 0.05, leave 0.10)", set(&j.criterion, keyOf(criteria))},
		"max-terms":     {"N", "at most N terms, forced ones included", set(&j.maxTerms, parseCount)},
		"complete-rows": {"", "use only the rows that are complete in every candidate", set(&j.completeRows, parseSwitch)},
		"force":         {"A,B", "terms to keep in every model", add(&spec.Required, parseNames)},
		"given":         {"A,B", "columns to put in every model, for a partial R-squared", add(&spec.Required, parseNames)},
		"top":           {"N", "print the best N columns (default 30)", set(&j.top, parseCount)},
		"stream":        {"", "read numbers and dates in constant memory", set(&j.stream, parseSwitch)},
		"save":          {"OUT.json", "write the model to this JSON file, for predict", set(&j.savePath, pathEnding(".json"))},
		"model":         {"MODEL", "the file that fit or select wrote with -save", set(&j.modelPath, pathEnding(""))},
		"plot":          {"OUT.svg", "draw the result in this SVG file", set(&j.plotPath, pathEnding(".svg"))},
		"rows":          {"OUT.csv", "write each row's residual and influence; print VIF and Breusch-Pagan", set(&j.rowsPath, pathEnding(".csv"))},
		"decimal":       {"MARK", "point or comma, where 1.234 or 1,234 is ambiguous", set(&file.Decimal, oneOf("point", "comma"))},
		"dates":         {"ORDER", "dmy, mdy or ymd for 01/02/03; none if 20230102 is a number", set(&file.Dates, oneOf("dmy", "mdy", "ymd", "none"))},
		"na":            {"A,B", "the markers of a missing value (default: NA, NaN, null and the like)", add(&file.Missing, parseMarkers)},
		"keep-totals":   {"", "fit a row that sums others as an observation", set(&spec.KeepTotals, parseSwitch)},
		"json":          {"", "print JSON, in full precision", set(&j.json, parseSwitch)},
	}
}

// flagHelp has the flags of no job in particular.
var flagHelp = new(job).flags()

// synopsis returns a flag as the help shows it.
func synopsis(name string) string { return strings.TrimSpace("-" + name + " " + flagHelp[name].value) }

// set stores a flag's value.
func set[T any](to *T, parse func(string) (T, error)) func(string) error {
	return func(s string) (err error) {
		*to, err = parse(s)
		return err
	}
}

// add appends a flag's values to those of its earlier uses.
func add(to *[]string, parse func(string) ([]string, error)) func(string) error {
	return func(s string) error {
		more, err := parse(s)
		*to = append(*to, more...)
		return err
	}
}

var errEmpty = errors.New("it is empty")

func parseName(s string) (string, error) {
	if s == "" {
		return "", errEmpty
	}
	return table.Escape(s), nil
}

// parseNames reads s as a line of CSV, so that a name may hold a comma.
func parseNames(s string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(s))
	reader.LazyQuotes, reader.TrimLeadingSpace, reader.FieldsPerRecord = true, true, -1
	lines, err := reader.ReadAll()
	names := slices.Concat(lines...)
	if err != nil || len(names) == 0 || slices.Contains(names, "") {
		return nil, errors.New("want names with commas between them")
	}
	return convert(names, func(name string) string { return table.Escape(strings.TrimSpace(name)) }), nil
}

// parseMarkers takes an empty list too, which leaves empty cells as the only marker.
func parseMarkers(s string) ([]string, error) {
	if s = strings.Trim(s, ","); s == "" {
		return []string{""}, nil
	}
	return parseNames(s)
}

func parseSwitch(s string) (bool, error) {
	if on, err := strconv.ParseBool(s); err == nil {
		return on, nil
	}
	return false, errors.New("want true or false")
}

func parseCount(s string) (int, error) {
	if n, err := strconv.Atoi(s); err == nil && n >= 0 {
		return n, nil
	}
	return 0, errors.New("want a whole number, 0 or more")
}

func parseLevel(s string) (float64, error) {
	if level, err := strconv.ParseFloat(s, 64); err == nil && 0 < level && level < 1 {
		return level, nil
	}
	return 0, errors.New("want a number between 0 and 1, such as 0.9")
}

// pathEnding insists on an extension, if it is given one, so that a slip cannot replace a file of data.
func pathEnding(extension string) func(string) (string, error) {
	return func(s string) (string, error) {
		switch {
		case s == "":
			return "", errEmpty
		case s[0] == '-': // more likely the next flag
			return "", errors.New("want the name of a file")
		case extension != "" && !strings.EqualFold(filepath.Ext(s), extension):
			return "", fmt.Errorf("want a name that ends in %s", extension)
		}
		return s, nil
	}
}

// oneOf accepts some words, in any letter case.
func oneOf(words ...string) func(string) (string, error) {
	return func(s string) (string, error) {
		for _, word := range words {
			if strings.EqualFold(word, s) {
				return word, nil
			}
		}
		return "", fmt.Errorf("want one of %s", strings.Join(words, ", "))
	}
}

func keyOf[T any](choices map[string]T) func(string) (string, error) {
	return oneOf(slices.Sorted(maps.Keys(choices))...)
}
