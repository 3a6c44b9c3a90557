package stats

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/internal/search"
)

// notePath sets the notes of a stepwise search.
func (s *selector) notePath(r *Selection, path *search.Path, direction search.Direction) {
	last, perfect := path.Start, path.Start.Perfect
	for _, step := range path.Steps {
		last, perfect = step.Figures, perfect || step.Perfect
	}
	switch {
	case r.rowsVary():
		r.Notes = append(r.Notes, varyingRowsNote(r.Criterion))
	case direction == search.Backward || s.Has(option.CompleteRows):
		r.Notes = completeRowsNotes(r.Fit, last.N)
	}
	if len(path.Starved) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Passed over, as leaving too few complete rows: %s.", s.quoted(path.Starved)))
	}
	r.Notes = append(r.Notes, s.notes(last, path.Skipped, perfect)...)
	if reason := s.earlyStop(path, r.Fit, direction); reason != "" {
		r.Notes = append(r.Notes, "The search stopped "+reason+".")
	}
}

// earlyStop says what ended a search, if that was not the criterion.
func (s *selector) earlyStop(path *search.Path, f *Fit, direction search.Direction) string {
	switch {
	case path.Cycled:
		return "because its next step led back to an earlier model"
	case direction == search.Backward || len(path.Terms) == len(s.candidates):
		return ""
	case len(path.Terms) == s.search.MaxTerms:
		return "at the limit of " + plain.Count(len(path.Terms), "term")
	case f.DFResid == 1:
		return "with one residual degree of freedom left"
	}
	return ""
}

func (s *Selection) rowsVary() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.N != s.Start.N })
}

func varyingRowsNote(t CriterionType) string {
	const note = "Each step compares two models on the rows that are complete in the larger, and charges a term for the rows that it takes. "
	if t.rule.Kind == search.PValues {
		return note + "The p shown is before that charge. R-squared does not compare across different rows."
	}
	return note + fmt.Sprintf("Change is that comparison. R-squared and %v do not compare across different rows.", t)
}

// completeRowsNotes tell of the rows that a search on n complete ones has gone without.
func completeRowsNotes(f *Fit, n int64) (notes []string) {
	if dropped := f.Dropped + f.N - n; dropped > 0 {
		notes = append(notes, fmt.Sprintf("All models use the same %s: %d had a missing value in the response, a weight or a candidate, selected or not.", plain.Count(n, "row"), dropped))
	}
	if f.N > n {
		notes = append(notes, fmt.Sprintf("The final fit uses all %d rows that are complete in its own columns.", f.N))
	}
	return notes
}

// quoted lists the names of a few terms.
func (s *selector) quoted(terms []int) string {
	names, _ := s.describe(terms)
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	return shortList(names)
}

// notes returns what holds for any search, given its last model and whether any was perfect.
func (s *selector) notes(last search.Figures, skipped []int, perfect bool) (notes []string) {
	if len(skipped) > 0 {
		notes = append(notes, fmt.Sprintf("Skipped, as adding nothing to earlier or forced terms: %s.", s.quoted(skipped)))
	}
	switch {
	case math.IsNaN(last.R2):
		notes = append(notes, "The response is constant, so R-squared is undefined.")
	case !s.intercept():
		notes = append(notes, "R-squared is uncentered for each model that spans no constant.")
	}
	if int64(len(s.Names)) >= last.N-1 {
		notes = append(notes, fmt.Sprintf("With %s for %s, some model fits closely by chance alone. Limit the terms to far fewer than the rows, and test on other data.", plain.Count(len(s.Names), "column"), plain.Count(last.N, "row")))
	}
	if perfect {
		notes = append(notes, "A model that fits perfectly, to the rounding of the data, has no criterion. It ranks above any that does not, and below a smaller one that does.")
	}
	return notes
}
