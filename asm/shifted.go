package asm

// A Shifted is a matrix less Shift[j] in each column j, which is read where it lies.
// Element (i, j) comes from Data[i*RowStride+j*ColStride], and one stride must be 1.
type Shifted struct {
	Rows, Cols           int
	Data                 []float64
	RowStride, ColStride int
	Shift                []float64
}

// AddProduct adds constant + A·v to sums. Unless squares is nil, it also adds the squares
// of row i's terms to squares[i], which shows how far they have cancelled.
func (a *Shifted) AddProduct(constant float64, v, sums, squares []float64) {
	byRows := a.check(v, a.Cols, sums, a.Rows)
	if squares != nil {
		mustHold(squares, a.Rows, 1, 0)
	}
	done, lead := whole(a.Rows), 0
	if byRows {
		done = a.Rows
	}
	if a.RowStride < 2*a.Cols { // the rows are close to one run of memory
		lead = max(Lanes*a.RowStride, 2048)
	}
	switch {
	case a.Cols == 0:
		done = 0
	case byRows && squares == nil:
		active.affineAcross(done, a.Cols, a.Data, a.RowStride, constant, a.Shift, v, sums, nil, lead)
	case byRows:
		active.measuredAcross(done, a.Cols, a.Data, a.RowStride, constant, a.Shift, v, sums, squares, lead)
	case squares == nil:
		active.affineDown(done, a.Cols, a.Data, a.ColStride, constant, a.Shift, v, sums, nil)
	default:
		active.measuredDown(done, a.Cols, a.Data, a.ColStride, constant, a.Shift, v, sums, squares)
	}
	if done < a.Rows {
		a.addProductGo(done, constant, v, sums, squares)
	}
}

// addProductGo does the rows from first on. It takes a few columns at a time, for the cache.
func (a *Shifted) addProductGo(first int, constant float64, v, sums, squares []float64) {
	const band = 16
	for lo := 0; lo < max(a.Cols, 1); lo, constant = lo+band, 0 {
		shifts := a.Shift[lo:min(lo+band, a.Cols)]
		coef := v[lo:][:len(shifts)]
		for i := first; i < a.Rows; i++ {
			sum, square, at := constant, 0.0, i*a.RowStride+lo*a.ColStride
			for j, shift := range shifts {
				term := (a.Data[at] - shift) * coef[j]
				sum, square, at = sum+term, square+term*term, at+a.ColStride
			}
			sums[i] += sum
			if squares != nil {
				squares[i] += square
			}
		}
	}
}

func affineAcrossGo(rows, cols int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64, _ int) {
	(&Shifted{rows, cols, a, lda, 1, shift}).addProductGo(0, constant, coef, sums, squares)
}

func affineDownGo(rows, cols int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64) {
	(&Shifted{rows, cols, a, 1, lda, shift}).addProductGo(0, constant, coef, sums, squares)
}

func measuredAcrossGo(rows, cols int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64, lead int) {
	affineAcrossGo(rows, cols, a, lda, constant, shift, coef, sums, squares, lead)
}

func measuredDownGo(rows, cols int, a []float64, lda int, constant float64, shift, coef, sums, squares []float64) {
	affineDownGo(rows, cols, a, lda, constant, shift, coef, sums, squares)
}

// AddTransposed adds Aᵀ·v to sums, which is padded to a multiple of [Lanes] and has the
// padding spoiled. It takes NaN in A for 0, and prefetches as many rows again.
func (a *Shifted) AddTransposed(v, sums []float64) {
	if a.check(v, a.Rows, sums, whole(a.Cols+Lanes-1)) {
		active.rowAxpys(a.Rows, a.Cols, a.Data, a.RowStride, a.Shift, v, sums, a.Rows*a.RowStride)
	} else {
		active.columnDots(a.Cols, a.Rows, a.Data, a.ColStride, a.Shift, v, sums, a.Rows)
	}
}

func (a *Shifted) check(v []float64, terms int, sums []float64, results int) (byRows bool) {
	mustHold(a.Shift, a.Cols, 1, 0)
	mustHold(v, terms, 1, 0)
	mustHold(sums, results, 1, 0)
	return mustHoldEither(a.Data, a.Rows, a.Cols, a.RowStride, a.ColStride)
}

func rowAxpysGo(runs, length int, x []float64, ldx int, shift, v, sums []float64, _ int) {
	for i := 0; i < runs && length > 0; i++ {
		for j, value := range x[i*ldx:][:length] {
			if value == value {
				sums[j] += (value - shift[j]) * v[i]
			}
		}
	}
}

func columnDotsGo(runs, length int, x []float64, ldx int, shift, v, sums []float64, _ int) {
	for j := 0; j < runs && length > 0; j++ {
		sum := 0.0
		for i, value := range x[j*ldx:][:length] {
			if value == value {
				sum += (value - shift[j]) * v[i]
			}
		}
		sums[j] += sum
	}
}
