package stats

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/screen"
)

// Summary returns the [Screening.Table] of the best 30 columns.
func (s *Screening) Summary() string { return s.Table(30) }

// String returns the [Screening.Summary].
func (s *Screening) String() string { return s.Summary() }

// Table returns a table of the first n candidates in the order of
// [Screening.Ranked], followed by the notes. A negative n prints them all.
func (s *Screening) Table(n int) string {
	order := slices.DeleteFunc(s.Ranked(), func(c ScreenedColumn) bool { return c.Reason == screenVerdicts[screen.Given].reason })
	if n < 0 || n > len(order) {
		n = len(order)
	}
	header := []string{"column", "n", "df", "R-squared", "slope", "intercept", "p", "q"}
	if len(order) < len(s.Columns) {
		header[3] = "partial R-squared"
	}
	rows := make([][]string, n)
	for i, c := range order[:n] {
		rows[i] = []string{c.Name, fmt.Sprint(c.N), fmt.Sprint(c.DF), fixed(c.R2, 4), estimate(c.Slope, 4), estimate(c.Intercept, 4), screenProbability(c.P), screenProbability(c.Q)}
		if c.DF > 1 {
			rows[i][4], rows[i][5] = "", ""
		}
	}
	if !slices.ContainsFunc(s.Columns, func(c ScreenedColumn) bool { return c.DF > 1 }) {
		header = slices.Delete(header, 2, 3)
		for i, row := range rows {
			rows[i] = slices.Delete(row, 2, 3)
		}
	}
	text := fmt.Sprintf("Screening of %s for %s\n\n%s", plain.Count(len(order), "column"), plain.Text(s.Response), plain.Table(header, rows))
	if n < len(order) {
		text += fmt.Sprintf("... and %d more\n", len(order)-n)
	}
	return text + formatNotes(s.Notes)
}

func screenProbability(p float64) string {
	if p < 1e-300 {
		return "<1e-300"
	}
	return significant(p, 3)
}

// screenVerdicts has the Reason for each verdict, and a note to be followed by the columns' names.
var screenVerdicts = [...]struct{ reason, note string }{
	screen.Given:         {"given", "Given in every model, so that R-squared is partial"},
	screen.Perfect:       {"perfect fit", "A perfect fit to the rounding of the data, so p and q are 0"},
	screen.TooFewRows:    {"too few rows", "Not tested, since too few rows are present to leave a degree of freedom"},
	screen.Constant:      {"constant", "Constant on the rows used, and so not tested"},
	screen.Collinear:     {"collinear with the given columns", "Collinear with the given columns on the rows used, and so not tested"},
	screen.FlatResponse:  {"response has no variation to explain", "Not tested, since the response has no variation to explain on the rows of"},
	screen.TooManyLevels: {"too many levels", "Not tested, since the model would hold two categories of too many levels"},
	screen.Overflow:      {"coefficient overflows", "The slope or the intercept overflows; change the units of the response or of"},
}

func (s *Screening) explain() {
	names := map[string][]string{}
	var costly []string
	fewest, most := int64(math.MaxInt64), int64(0)
	for j := range s.Columns {
		c := &s.Columns[j]
		if c.Reason != "" {
			names[c.Reason] = append(names[c.Reason], strconv.Quote(c.Name))
		}
		if c.DF > 1 && int64(c.DF) > c.N/10 {
			costly = append(costly, strconv.Quote(c.Name))
		}
		if !math.IsNaN(c.R2) {
			fewest, most = min(fewest, c.N), max(most, c.N)
		}
	}
	for _, v := range screenVerdicts {
		if list := names[v.reason]; list != nil {
			s.Notes = append(s.Notes, v.note+": "+shortList(list)+".")
		}
	}
	if costly != nil {
		s.Notes = append(s.Notes, "Chance alone gives an R-squared of about df/n, so read p and q too for "+shortList(costly)+".")
	}
	if fewest <= most/2 {
		s.Notes = append(s.Notes, fmt.Sprintf("The columns have from %d to %d rows. Few rows can give a high R-squared by chance, so read p and q too.", fewest, most))
	}
}
