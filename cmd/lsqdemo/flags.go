package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/stats"
)

// A flagSpec says how a flag is written and what it does to a request.
type flagSpec struct {
	value   string // what follows the flag; empty for a switch
	purpose string
	set     func(r *request, value string) error
}

// single reports whether the flag takes one value, being neither a switch nor a list.
func (f flagSpec) single() bool { return f.value != "" && f.value != "A,B" }

var flagTable = map[string]flagSpec{
	"y": {"NAME", "the response: a column, or a term such as log(a)",
		func(r *request, s string) error { return setText(&r.spec.Response, table.Escape(s)) }},
	"x": {"A,B", "columns, log(a), sqrt(a), a^2 or a:b (default: all other columns)",
		func(r *request, s string) error { return addNames(&r.spec.Predictors, s) }},
	"exclude": {"A,B", "take all other columns for predictors, but not these",
		func(r *request, s string) error { return addNames(&r.spec.Excluded, s) }},
	"factor": {"A,B", "predictors that are categories though they hold numbers",
		func(r *request, s string) error { return addNames(&r.spec.Factors, s) }},
	"weights": {"NAME", "the column of precision weights, 1/variance",
		func(r *request, s string) error { return setText(&r.spec.Weights, table.Escape(s)) }},
	"no-intercept": {"", "fit no constant",
		func(r *request, s string) error { return setSwitch(&r.spec.NoIntercept, s) }},
	"cov": {"TYPE", "errors robust to unequal variance: HC0, HC1, HC2 or HC3",
		func(r *request, s string) error { return choose(&r.covariance, s, covariances) }},
	"cluster": {"NAME", "errors robust to correlation within this column's groups",
		func(r *request, s string) error { return setText(&r.spec.Cluster, table.Escape(s)) }},
	"lags": {"N", "Newey-West errors, for correlation up to N rows apart",
		func(r *request, s string) error { return setCount(&r.lags, s) }},
	"level": {"P", "the level of the intervals (default 0.95)",
		func(r *request, s string) error { return setLevel(&r.level, s) }},
	"direction": {"WAY", "forward (default), backward or both",
		func(r *request, s string) error { return choose(&r.direction, s, directions) }},
	"criterion": {"NAME", "bic (default), aic, aicc, or p (enter 0.05, leave 0.10)",
		func(r *request, s string) error { return choose(&r.criterion, s, criteria) }},
	"max-terms": {"N", "at most N terms, forced ones included",
		func(r *request, s string) error { return setCount(&r.maxTerms, s) }},
	"complete-rows": {"", "use only the rows that are complete in every candidate",
		func(r *request, s string) error { return setSwitch(&r.completeRows, s) }},
	"force": {"A,B", "terms to keep in every model",
		func(r *request, s string) error { return addNames(&r.spec.Required, s) }},
	"given": {"A,B", "columns to put in every model, for a partial R-squared",
		func(r *request, s string) error { return addNames(&r.spec.Required, s) }},
	"top": {"N", "print the best N columns (default 30)",
		func(r *request, s string) error { return setCount(&r.top, s) }},
	"stream": {"", "read numbers and dates in constant memory",
		func(r *request, s string) error { return setSwitch(&r.stream, s) }},
	"save": {"OUT.json", "write the model to this JSON file, for predict",
		func(r *request, s string) error { return setOutput(&r.savePath, s, ".json") }},
	"model": {"MODEL", "the file that fit or select wrote with -save",
		func(r *request, s string) error { return setPath(&r.modelPath, s) }},
	"plot": {"OUT.svg", "draw the result in this SVG file",
		func(r *request, s string) error { return setOutput(&r.plotPath, s, ".svg") }},
	"rows": {"OUT.csv", "write each row's residual and influence; print VIF and Breusch-Pagan",
		func(r *request, s string) error { return setOutput(&r.rowsPath, s, ".csv") }},
	"decimal": {"MARK", "point or comma, where 1.234 or 1,234 is ambiguous",
		func(r *request, s string) error { return setWord(&r.reading.Decimal, s, "point", "comma") }},
	"dates": {"ORDER", "dmy, mdy or ymd for 01/02/03; none if 20230102 is a number",
		func(r *request, s string) error { return setWord(&r.reading.Dates, s, "dmy", "mdy", "ymd", "none") }},
	"na": {"A,B", "the markers of a missing value (default: NA, NaN, null and the like)",
		func(r *request, s string) error { return addMarkers(&r.reading.Missing, s) }},
	"keep-totals": {"", "fit a row that sums others as an observation",
		func(r *request, s string) error { return setSwitch(&r.spec.KeepTotals, s) }},
	"json": {"", "print JSON, in full precision",
		func(r *request, s string) error { return setSwitch(&r.json, s) }},
}

var (
	covariances = map[string]*stats.CovarianceType{"HC0": &stats.HC0, "HC1": &stats.HC1, "HC2": &stats.HC2, "HC3": &stats.HC3}
	criteria    = map[string]stats.CriterionType{"aic": stats.AIC, "aicc": stats.AICc, "bic": stats.BIC, "p": stats.PValues(0.05, 0.10)}
)

// synopsis returns a flag as the help shows it.
func synopsis(name string) string { return strings.TrimSpace("-" + name + " " + flagTable[name].value) }

func setText(to *string, s string) error {
	if *to = s; s == "" {
		return errors.New("it is empty")
	}
	return nil
}

// setPath refuses what is more likely the next flag than a file.
func setPath(to *string, s string) error {
	if strings.HasPrefix(s, "-") {
		return errors.New("want the name of a file")
	}
	return setText(to, s)
}

// setOutput insists on the extension, so that a slip cannot replace a file of data.
func setOutput(to *string, s, extension string) error {
	err := setPath(to, s)
	if err == nil && !strings.EqualFold(filepath.Ext(s), extension) {
		return fmt.Errorf("want a name that ends in %s", extension)
	}
	return err
}

// addNames reads s as a line of CSV, so that a name may hold a comma.
func addNames(to *[]string, s string) error {
	reader := csv.NewReader(strings.NewReader(s))
	reader.LazyQuotes, reader.TrimLeadingSpace, reader.FieldsPerRecord = true, true, -1
	lines, err := reader.ReadAll()
	names := slices.Concat(lines...)
	if err != nil || len(names) == 0 || slices.Contains(names, "") {
		return errors.New("want names with commas between them")
	}
	for _, name := range names {
		*to = append(*to, table.Escape(strings.TrimSpace(name)))
	}
	return nil
}

// addMarkers takes an empty list too, which leaves empty cells as the only marker.
func addMarkers(to *[]string, s string) error {
	if s = strings.Trim(s, ","); s != "" {
		return addNames(to, s)
	}
	*to = append(*to, "")
	return nil
}

func setWord(to *string, s string, words ...string) error {
	if *to = strings.ToLower(s); !slices.Contains(words, *to) {
		return fmt.Errorf("want one of %s", strings.Join(words, ", "))
	}
	return nil
}

func setSwitch(to *bool, s string) (err error) {
	if *to, err = strconv.ParseBool(s); err != nil {
		return errors.New("want true or false")
	}
	return nil
}

func setCount(to *int, s string) (err error) {
	if *to, err = strconv.Atoi(s); err != nil || *to < 0 {
		return errors.New("want a whole number, 0 or more")
	}
	return nil
}

func setLevel(to *float64, s string) (err error) {
	if *to, err = strconv.ParseFloat(s, 64); err != nil || math.IsNaN(*to) || *to <= 0 || *to >= 1 {
		return errors.New("want a number between 0 and 1, such as 0.9")
	}
	return nil
}

// choose looks s up among the choices, in any case.
func choose[T any](to *T, s string, choices map[string]T) error {
	for name, choice := range choices {
		if strings.EqualFold(name, s) {
			*to = choice
			return nil
		}
	}
	return fmt.Errorf("want one of %s", strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
}
