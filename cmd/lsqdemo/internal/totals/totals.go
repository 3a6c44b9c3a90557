// Package totals finds a row that sums or averages a run of its neighbours.
//
// Such a row would pass for an observation, and ruin a fit. It is found by
// arithmetic alone, since it may have any label or none. To do so in constant
// memory only some rows are kept: the first, the last, and any whose response
// is twice as large as all before. Prefix sums then give the sum of the run
// between any two of them.
//
// A row that matches a run is a total if chance is unlikely to explain that. The chance
// of a match in one column is the width of the interval that rounding allows, over the
// spread of the values. These are multiplied over the columns, and then by the number
// of runs and rows that were as likely to match, as in Bonferroni's correction.
package totals

import (
	"math"
	"slices"
)

const (
	headRows  = 1000
	tailRows  = 8
	maxSummed = 16 // columns: the last ones, which must include the response
)

// figures has a number for each summed column.
type figures [maxSummed]float64

// Sums are those of some rows, by column.
type Sums struct {
	sum, count figures
	peak       float64 // the largest response in size
}

func (d *Sums) add(other *Sums, times float64) {
	for j := range d.sum {
		d.sum[j] += times * other.sum[j]
		d.count[j] += times * other.count[j]
	}
}

// A keptRow may be a total, or the end of a run.
type keptRow struct {
	line           int
	values, digits figures // each value, and the unit of its last digit
	before, after  Sums    // of the file up to the row, without it and with it
	permanent      bool    // not just one of the last rows so far
}

// A Finder takes the rows of a file, with NaN for a missing value.
type Finder struct {
	Width, Response int // the columns in a row, and the one to be fitted

	kept []*keptRow
	all  Sums
	rows int
}

func (f *Finder) firstSummed() int { return max(f.Width-maxSummed, 0) }

// Sum may be called concurrently, while the rows are still in a parser's cache.
func (f *Finder) Sum(rows []float64) *Sums {
	d, width := new(Sums), f.Width
	for j := range min(width, maxSummed) {
		sum, gaps := 0.0, 0
		for at := f.firstSummed() + j; at < len(rows); at += width {
			if v := rows[at]; math.IsNaN(v) {
				gaps++
			} else {
				sum += v
			}
		}
		d.sum[j], d.count[j] = sum, float64(len(rows)/width-gaps)
	}
	for at := f.Response; at < len(rows); at += width {
		if size := math.Abs(rows[at]); size > d.peak {
			d.peak = size
		}
	}
	return d
}

// Add takes the next rows, with their sums if those are known, and their lines.
func (f *Finder) Add(rows []float64, d *Sums, line func(row int) int) {
	n, width, done := len(rows)/f.Width, f.Width, 0
	if d != nil && f.rows >= headRows && d.peak <= 2*f.all.peak && n > tailRows { // only the last rows are to be kept
		done, f.all.peak = n-tailRows, max(f.all.peak, d.peak)
		f.all.add(d, 1)
		f.all.add(f.Sum(rows[done*width:]), -1)
	}
	for i := done; i < n; i++ {
		row := rows[i*width:][:width]
		size := math.Abs(row[f.Response])
		if permanent := f.rows+i < headRows || size > 2*f.all.peak; permanent || i >= n-tailRows {
			f.all.add(f.Sum(rows[done*width:i*width]), 1)
			f.keep(row, line(i), permanent)
			done = i + 1
		}
		if size > f.all.peak && f.rows+i >= tailRows { // a total at the top must not hide the next
			f.all.peak = size
		}
	}
	f.rows += n
}

// keep adds a row, and forgets one that is thereby no longer among the last.
func (f *Finder) keep(row []float64, line int, permanent bool) {
	k := &keptRow{line: line, before: f.all, permanent: permanent}
	copy(k.values[:], row[f.firstSummed():])
	f.all.add(f.Sum(row), 1)
	k.after, f.kept = f.all, append(f.kept, k)
	if old := len(f.kept) - 1 - tailRows; old >= 0 && !f.kept[old].permanent {
		f.kept = slices.Delete(f.kept, old, old+1)
	}
}

// Find returns the line of the first row that has a response and is a total
// beyond chance, and the first and last lines of its run. Otherwise all are 0.
func (f *Finder) Find(holdsNumbers func(column int) bool) (line, from, to int) {
	s := search{kept: f.kept, response: f.Response - f.firstSummed()}
	for j := range min(f.Width, maxSummed) {
		if holdsNumbers(f.firstSummed() + j) {
			s.columns = append(s.columns, j)
			for _, m := range s.kept {
				m.digits[j] = lastDigit(m.values[j])
			}
		}
	}
	for i, m := range s.kept {
		for r := range s.runs(i) {
			if !math.IsNaN(m.values[s.response]) && s.isTotal(i, r) {
				rest := slices.DeleteFunc(s.kept[r.from:r.to+1], func(other *keptRow) bool { return other == m })
				return m.line, rest[0].line, rest[len(rest)-1].line
			}
		}
	}
	return 0, 0, 0
}

// lastDigit returns the unit of the last decimal that v needs, at most 1.
func lastDigit(v float64) float64 {
	scale := 1.0
	for math.Abs(v*scale-math.Round(v*scale)) > 1e-13*math.Abs(v*scale) {
		scale *= 10
	}
	return 1 / scale
}
