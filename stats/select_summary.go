package stats

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/search"
)

// Summary returns the path as a table, followed by the notes. The final fit has
// a summary of its own.
func (s *Selection) Summary() string {
	vary, rows := s.rowsVary(), plain.Count(s.Start.N, "row")
	line := func(label, n, r2, criterion, change string) []string {
		switch {
		case !vary:
			return []string{label, r2, criterion}
		case s.Criterion.rule.Kind == search.PValues:
			return []string{label, n, r2, criterion}
		}
		return []string{label, n, r2, criterion, change}
	}
	if vary {
		rows = "up to " + rows
	}
	var lines [][]string
	for i, step := range slices.Concat([]Step{s.Start}, s.Steps) {
		label := fmt.Sprintf("%*d  %s", len(strconv.Itoa(len(s.Steps))), i, step.Action)
		if i > 0 {
			label += " " + step.Term
		}
		lines = append(lines, line(label, strconv.FormatInt(step.N, 10), fixed(step.R2, 4),
			selectionFigure(step.Criterion, s.Criterion), selectionFigure(step.Change, s.Criterion)))
	}
	return fmt.Sprintf("%s selection for %s by %v, on %s\n\n%s\nSelected: %s\n%s",
		s.Method, plain.Text(s.Fit.Response), s.Criterion, rows,
		plain.Table(line("Step", "Rows", "R-squared", s.Criterion.String(), "Change"), lines), listOfTerms(s.Terms), formatNotes(s.Notes))
}

// String returns the [Selection.Summary].
func (s *Selection) String() string { return s.Summary() }

// Summary returns a table of the models with a star on the best, followed by the notes.
func (s *Subsets) Summary() string {
	var rows [][]string
	terms := []string{"  Terms", "-------"} // apart from the table, which would align them right
	for k, m := range s.Models {
		size := strconv.Itoa(len(m.Terms))
		if k == s.Best {
			size += " *"
		}
		rows = append(rows, []string{size, fixed(m.R2, 4), selectionFigure(m.Criterion, s.Criterion)})
		terms = append(terms, "  "+listOfTerms(m.Terms))
	}
	p, table := page{}, plain.Table([]string{"Size", "R-squared", s.Criterion.String()}, rows)
	fmt.Fprintf(&p, "Best subsets for %s by %v, on %s\n\n", plain.Text(s.Fit.Response), s.Criterion, plain.Count(s.N, "row"))
	for i, line := range strings.Split(table, "\n")[:len(terms)] {
		p.pad(line, "", strings.IndexByte(table, '\n'))
		p.WriteString(terms[i] + "\n")
	}
	return p.String() + formatNotes(s.Notes)
}

// String returns the [Subsets.Summary].
func (s *Subsets) String() string { return s.Summary() }

func listOfTerms(terms []string) string {
	if len(terms) == 0 {
		return "(none)"
	}
	return plain.Text(strings.Join(terms, ", "))
}

// selectionFigure formats a criterion, which is blank if undefined.
func selectionFigure(x float64, t CriterionType) string {
	switch {
	case math.IsNaN(x):
		return ""
	case t.rule.Kind == search.PValues:
		return significant(x, 3)
	}
	return fixed(x, 3)
}
