package totals

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// These are rules of thumb. With them the total of four amounts or a dozen small
// counts is found, and docs/csv.md says how often a file has one by chance.
const (
	beyondChance = 2e-4
	maxInnerRun  = 50 // the longest run that is tried away from the ends of the file
	tryFactor    = 4  // the cost of a column that does not match, or of a row left out of a run
)

// A search tries each kept row as the total of the runs beside it.
type search struct {
	kept     []*keptRow
	columns  []int // of figures: those that hold numbers
	response int
}

// A run is the rows from one kept row to another, less the supposed total.
type run struct {
	from, to int
	tries    float64 // the runs that are as likely as this one
	atEnd    bool    // the run is the whole file, and the total its first or last row or next to it
	inner    bool    // it reaches neither end of the file
	chained  bool    // it starts where that of another subtotal ends
}

// runs yields the runs that a row might sum: the whole file, perhaps less other
// summaries at its ends, and the rows just above or just below.
func (s *search) runs(i int) iter.Seq[run] {
	const ends = 3
	last := len(s.kept) - 1
	return func(yield func(run) bool) {
		for skipped := range ends * ends {
			top, bottom := skipped/ends, skipped%ends
			r := run{from: top, to: last - bottom, tries: math.Pow(tryFactor, float64(top+bottom))}
			r.atEnd = i <= r.from || i >= r.to
			if r.atEnd { // where only two rows of all could stand
				r.tries *= 2 / float64(len(s.kept))
			}
			if r.to-r.from > 1 && !yield(r) {
				return
			}
		}
		for end := 0; end <= last; end++ {
			if i > 1 && end > 1 { // skip to the rows near i, and from those to the last
				end = max(end, i-maxInnerRun)
				if end > i+maxInnerRun {
					end = last
				}
			}
			r := run{from: min(i, end), to: max(i, end), tries: 1, inner: end > 1 && end < last}
			if r.inner {
				r.tries = float64(min(last, 2*maxInnerRun))
			}
			if r.to-r.from > 1 && !yield(r) {
				return
			}
		}
	}
}

// isTotal reports whether row i matches a run beyond chance. Subtotals that follow
// one another from the top of the file are judged together.
func (s *search) isTotal(i int, r run) bool {
	chance, rivals := s.chance(i, r)
	chance *= rivals
	if r.from <= 1 && (i == r.from || i == r.to) && s.sumsResponse(i, r) {
		for chance >= beyondChance {
			var found bool
			if i, r, found = s.nextSubtotal(i, r); !found {
				break
			}
			next, _ := s.chance(i, r)
			chance *= min(next, 1)
		}
	}
	return chance < beyondChance
}

// nextSubtotal finds the shortest run that starts just after r, and has its total on the same side.
func (s *search) nextSubtotal(i int, r run) (total int, next run, found bool) {
	next = run{from: r.to + 1, tries: tryFactor, chained: true}
	for next.to = next.from + 2; next.to < min(next.from+maxInnerRun+1, len(s.kept)); next.to++ {
		total = next.to
		if i == r.from {
			total = next.from
		}
		if s.sumsResponse(total, next) { // a design may repeat itself, which is no new evidence
			return total, next, s.kept[total].values[s.response] != s.kept[i].values[s.response]
		}
	}
	return 0, next, false
}

func (s *search) sumsResponse(i int, r run) bool {
	m, ok := s.match(i, r, s.response)
	return ok && m.terms > 1
}

// A match is a column in which a row has the sum or the mean of a run.
type match struct {
	column int
	terms  float64 // in the sum, or 1 for a mean
	exact  bool    // the sum is right to its last digit
	window float64 // the width of the interval that it had to hit
	chance float64 // that over the spread of ordinary values
}

// matches returns the columns that speak for row i as the total of a run, and counts those
// that speak against it. There are none if the latter are too many.
func (s *search) matches(i int, r run) (matches []match, misses int) {
	if _, ok := s.match(i, r, s.response); !ok && r.inner {
		return nil, 0
	}
	var sums, means []match
	for _, j := range s.columns {
		switch m, ok := s.match(i, r, j); {
		case ok && m.terms > 1:
			sums = append(sums, m)
		case ok:
			means = append(means, m)
		case !math.IsNaN(s.kept[i].values[j]): // perhaps a ratio or a year
			misses++
		}
	}
	switch {
	case r.atEnd && len(sums) == 0 && misses == 0:
		// In sorted or designed data many a row is the mean of others, so means count
		// only if there is nothing else, and the row ends the file.
		return means, misses
	case !r.atEnd && misses > len(sums), r.inner && misses == len(sums):
		return nil, misses
	}
	return sums, misses
}

// chance estimates how often an ordinary row would match a run as well as row i does,
// and how many rows had that chance.
func (s *search) chance(i int, r run) (chance, rivals float64) {
	total := s.kept[i]
	matches, misses := s.matches(i, r)
	if matches == nil {
		return 1, 1
	}
	// The rows of the run that are nearest to the total stand for it.
	near := s.kept[max(r.from, min(i, r.to)-maxInnerRun) : min(r.to, max(i, r.from)+maxInnerRun)+1]
	near = slices.DeleteFunc(slices.Clone(near), func(m *keptRow) bool { return m == total })
	// Terms of both signs cancel in any symmetric series, so their sum needs more support.
	if !r.atEnd && (r.inner || len(matches) < max(len(s.columns), 2)) {
		matches = slices.DeleteFunc(matches, func(m match) bool { return largestShare(total, near, m.column) >= 1 })
	}
	for k := range matches {
		s.weigh(&matches[k], i, r, near)
	}
	// A column that follows from a coarser one is no further evidence.
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.chance, a.chance) })
	chance, rivals = r.tries, float64(len(s.kept))
	if !r.chained { // whose misses the first run has paid for
		chance *= math.Pow(tryFactor, float64(misses))
	}
	for k, m := range matches {
		for _, given := range matches[:k] {
			m.chance = max(m.chance, m.window/(math.Sqrt(m.terms)*spread(total, near, m.column, given.column)))
		}
		if m.chance < 1 {
			chance *= m.chance
		}
		if m.terms > 1 && chance < 1 {
			// Few rows dwarf their neighbours. But one that does may well lie near their sum in one column.
			share := min(largestShare(total, near, m.column), 2)
			if misses > 0 && !m.exact {
				share = max(share, 1)
			}
			rivals = min(rivals, s.rivals(total, m.column)*share*share)
		}
	}
	return chance, rivals
}

// match allows for a sheet that sums more digits than it saves.
func (s *search) match(i int, r run, j int) (match, bool) {
	from, to, v := s.kept[r.from], s.kept[r.to], s.kept[i].values[j]
	sum, n := to.after.sum[j]-from.before.sum[j], to.after.count[j]-from.before.count[j]
	if r.from <= i && i <= r.to {
		sum, n = sum-v, n-1
	}
	digit, noise := s.kept[i].digits[j], 1e-9*math.Abs(v)
	if miss := math.Abs(sum - v); n > 1 && miss < math.Abs(v)/200 && miss <= max(digit, min(from.digits[j], to.digits[j])*math.Sqrt(n))+noise {
		return match{column: j, terms: n, exact: miss <= noise, window: 2 * miss}, true
	}
	miss := math.Abs(sum/n - v)
	if miss <= noise && j != s.response { // as by design at the centre of an experiment
		digit = math.Inf(1)
	}
	return match{column: j, terms: 1, window: digit}, n > 1 && miss <= 0.6*digit+noise
}

// weigh sets the chance of a match on its own.
func (s *search) weigh(m *match, i int, r run, near []*keptRow) {
	j, total := m.column, s.kept[i]
	width := spread(total, near, j, -1)
	if m.terms > 1 {
		m.window += commonDivisor(near, j)
		// A series that doubles, or Fibonacci's, sums itself at every step.
		next, second := i+1, min(i+2, len(s.kept)-1)
		if i > r.from {
			next, second = i-1, max(i-2, 0)
		}
		if b := s.kept[next].values[j]; !math.IsNaN(b / s.kept[second].values[j]) {
			width = min(width, 10*math.Abs(total.values[j]-b*b/s.kept[second].values[j]))
		}
	}
	m.chance = m.window / width
}

// commonDivisor returns the step between the sums that column j of such rows can have.
func commonDivisor(rows []*keptRow, j int) float64 {
	digit, step := 1.0, 0.0
	for _, row := range rows {
		digit = min(digit, row.digits[j])
	}
	for _, row := range rows {
		for rest := math.Round(math.Abs(row.values[j]) / digit); rest > 0 && step != 1; {
			step, rest = rest, math.Mod(step, rest)
		}
	}
	return step * digit
}

// spread returns the width over which column j of some rows scatters about a
// total: about a line through it in another column, unless that is -1.
func spread(total *keptRow, rows []*keptRow, j, given int) float64 {
	var xx, xy, yy, n float64
	for _, row := range rows {
		x, y := 0.0, row.values[j]-total.values[j]
		if given >= 0 {
			x = row.values[given] - total.values[given]
		}
		if !math.IsNaN(x + y) {
			xx, xy, yy, n = xx+x*x, xy+x*y, yy+y*y, n+1
		}
	}
	if xx > 0 {
		yy -= xy * xy / xx
	}
	return math.Sqrt(2 * math.Pi * max(yy, 0) / n)
}

// rivals counts the rows that are about as large as a total in column j, and so had as good a chance.
func (s *search) rivals(total *keptRow, j int) (n float64) {
	for _, m := range s.kept {
		if math.Abs(m.values[j]) >= 0.7*math.Abs(total.values[j]) {
			n++
		}
	}
	return n
}

// largestShare returns the size of the largest term in column j, over that of the total.
func largestShare(total *keptRow, terms []*keptRow, j int) (largest float64) {
	for _, m := range terms {
		if share := math.Abs(m.values[j] / total.values[j]); share > largest {
			largest = share
		}
	}
	return largest
}
