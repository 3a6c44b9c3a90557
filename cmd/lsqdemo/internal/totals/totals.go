// Package totals finds a row that sums or averages a run of its neighbours.
//
// Such a row would pass for an observation, and ruin a fit. It is found by
// arithmetic alone, since it may have any label or none. To do so in constant
// memory only some rows are marked: the first, the last, and any whose response
// is twice as large as all before. Running sums then give the sum of the run
// between any two marks.
package totals

import (
	"math"
	"slices"
)

const (
	headRows = 1000
	tailRows = 8
	summed   = 16 // columns: the last ones, which must include the response
)

// figures has a number for each summed column.
type figures [summed]float64

// A Digest sums up some rows.
type Digest struct {
	sum, count figures
	peak       float64 // the largest response in size
}

func (d *Digest) add(other *Digest, times float64) {
	for j := range d.sum {
		d.sum[j] += times * other.sum[j]
		d.count[j] += times * other.count[j]
	}
}

// A mark is a row that may be a total, or the end of a run.
type mark struct {
	line           int
	values, digits figures // each value, and the unit of its last digit
	before, after  Digest  // of the file up to the row, without it and with it
	lasting        bool    // not just one of the last rows so far
}

// A Finder takes the rows of a file, with NaN for a missing value.
type Finder struct {
	Width, Response int // the columns in a row, and the one to be fitted

	marks []*mark
	all   Digest
	rows  int
}

func (f *Finder) firstSummed() int { return max(f.Width-summed, 0) }

// Digest may be called concurrently, while the rows are still in a parser's cache.
func (f *Finder) Digest(rows []float64) *Digest {
	d, width := new(Digest), f.Width
	for j := range min(width, summed) {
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

// Add takes the next rows, with their digest if there is one, and their lines.
func (f *Finder) Add(rows []float64, d *Digest, line func(row int) int) {
	n, width, done := len(rows)/f.Width, f.Width, 0
	if d != nil && f.rows >= headRows && d.peak <= 2*f.all.peak && n > tailRows {
		done, f.all.peak = n-tailRows, max(f.all.peak, d.peak)
		f.all.add(d, 1)
		f.all.add(f.Digest(rows[done*width:]), -1)
	}
	for i := done; i < n; i++ {
		row := rows[i*width:][:width]
		size := math.Abs(row[f.Response])
		if lasting := f.rows+i < headRows || size > 2*f.all.peak; lasting || i >= n-tailRows {
			f.all.add(f.Digest(rows[done*width:i*width]), 1)
			m := &mark{line: line(i), before: f.all, lasting: lasting}
			f.all.add(f.Digest(row), 1)
			copy(m.values[:], row[f.firstSummed():])
			m.after, done, f.marks = f.all, i+1, append(f.marks, m)
			if old := len(f.marks) - 1 - tailRows; old >= 0 && !f.marks[old].lasting {
				f.marks = slices.Delete(f.marks, old, old+1)
			}
		}
		if size > f.all.peak && f.rows+i >= tailRows { // a total at the top must not hide the next
			f.all.peak = size
		}
	}
	f.rows += n
}

// Find returns the line of the first row that has a response and is a total
// beyond chance, and the first and last lines of its run. Otherwise all are 0.
func (f *Finder) Find(holdsNumbers func(column int) bool) (line, from, to int) {
	s := search{marks: f.marks, response: f.Response - f.firstSummed()}
	for j := range min(f.Width, summed) {
		if holdsNumbers(f.firstSummed() + j) {
			s.columns = append(s.columns, j)
			for _, m := range s.marks {
				m.digits[j] = lastDigit(m.values[j])
			}
		}
	}
	for i, m := range s.marks {
		for r := range s.runs(i) {
			if !math.IsNaN(m.values[s.response]) && s.isTotal(i, r) {
				rest := slices.DeleteFunc(s.marks[r.from:r.to+1], func(other *mark) bool { return other == m })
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
