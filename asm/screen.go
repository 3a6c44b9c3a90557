package asm

import "math"

// The sums that [GappySums] keeps for a column, over the rows where it is not
// NaN. Here d is the column less its shift. Those before SumD are the sums of
// the columns of [RowTerms].
const (
	SumRows = iota // the observations
	SumW           // Σ w
	SumY           // Σ w·y
	SumYY          // Σ w·y²
	SumD           // Σ w·d
	SumDD          // Σ w·d²
	SumDY          // Σ w·d·y
	SumRise        // positive if any w·d is, else 0: it tells zeros from underflow in SumDD
	SumCount

	TermCount = SumD
)

// RowTerms fills four columns, ldt apart, with 1, w, w·v and w·v², where
// w = wScale·weights[i] and v = yScale·y[i] − shift. A row gets zeros if y is NaN
// or the weight is not positive. Neither may be infinite.
func RowTerms(terms []float64, ldt int, y, weights []float64, yScale, shift, wScale float64) {
	mustMatch(y, weights)
	mustHold(terms, len(y), TermCount, ldt)
	n := whole(len(y))
	active.rowTerms(terms, ldt, y[:n], weights, yScale, shift, wScale)
	rowTermsGo(terms[n:], ldt, y[n:], weights[n:], yScale, shift, wScale)
}

func rowTermsGo(terms []float64, ldt int, y, weights []float64, yScale, shift, wScale float64) {
	for i, v := range y {
		var used, w float64
		if weights[i] > 0 && !math.IsNaN(v) {
			used, w, v = 1, wScale*weights[i], yScale*v-shift
		} else {
			v = 0
		}
		terms[i], terms[i+ldt], terms[i+2*ldt], terms[i+3*ldt] = used, w, w*v, w*v*v
	}
}

// GappySums adds the sums of each column j of x to sums[j*SumCount:]. An
// infinite element leaves SumDD not finite, even in a row of weight 0.
func GappySums(rows, cols int, x []float64, ldx int, terms []float64, ldt int, shift, sums []float64) {
	mustHold(x, rows, cols, ldx)
	mustHold(terms, rows, TermCount, ldt)
	mustHold(shift, cols, 1, 0)
	mustHold(sums, SumCount, cols, SumCount)
	n := whole(rows)
	if n > 0 {
		active.sumDown(n, cols, x, ldx, terms, ldt, shift, sums)
	}
	if n < rows && cols > 0 {
		sumDownGo(rows-n, cols, x[n:], ldx, terms[n:], ldt, shift, sums)
	}
}

// GappyRowSums is [GappySums] for the transposes of x and of sums: element
// (i, j) is x[i*ldx+j], and sum k of column j is sums[k*lds+j].
func GappyRowSums(rows, cols int, x []float64, ldx int, terms []float64, ldt int, shift, sums []float64, lds int) {
	const band = 16 // rows read side by side, while as many are prefetched
	mustHold(x, cols, rows, ldx)
	mustHold(terms, rows, TermCount, ldt)
	mustHold(shift, cols, 1, 0)
	mustHold(sums, cols, SumCount, lds)
	n, height := whole(cols), band
	if cols <= 4*Lanes { // rows so short are one stream
		height *= 4
	}
	for i := 0; i < rows && n > 0; i += height {
		active.sumAcross(min(height, rows-i), n, x[i*ldx:], ldx, height*ldx, terms[i:], ldt, shift, sums, lds)
	}
	if n < cols && rows > 0 {
		sumAcrossGo(rows, cols-n, x[n:], ldx, 0, terms, ldt, shift[n:], sums[n:], lds)
	}
}

func sumDownGo(rows, cols int, x []float64, ldx int, terms []float64, ldt int, shift, sums []float64) {
	for j := range cols {
		sumColumn(rows, x[j*ldx:], 1, terms, ldt, shift[j], sums[j*SumCount:], 1)
	}
}

func sumAcrossGo(rows, cols int, x []float64, ldx, _ int, terms []float64, ldt int, shift, sums []float64, lds int) {
	for j := range cols {
		sumColumn(rows, x[j:], ldx, terms, ldt, shift[j], sums[j:], lds)
	}
}

func sumColumn(rows int, x []float64, step int, terms []float64, ldt int, shift float64, sums []float64, lds int) {
	ws, wys, wyys := terms[ldt:][:rows], terms[2*ldt:][:rows], terms[3*ldt:][:rows]
	var n, w, y, yy, sum, dd, dy, rise float64
	for i, used := range terms[:rows] {
		d := x[i*step] - shift
		if math.IsNaN(d) {
			continue
		}
		weighted := ws[i] * d
		n, w, y, yy = n+used, w+ws[i], y+wys[i], yy+wyys[i]
		sum, dd, dy = sum+weighted, dd+weighted*d, dy+wys[i]*d
		rise += weighted + math.Abs(weighted)
	}
	for k, v := range &[SumCount]float64{n, w, y, yy, sum, dd, dy, rise} {
		sums[k*lds] += v
	}
}
