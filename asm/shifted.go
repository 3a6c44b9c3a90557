package asm

// A Shifted is a matrix less Shift[j] in each column j, which is read where it lies.
// Element (i, j) comes from Data[i*RowStride+j*ColStride], and one stride must be 1.
type Shifted struct {
	Rows, Cols           int
	Data                 []float64
	RowStride, ColStride int
	Shift                []float64
}

// AddProduct adds A·v to sums, and prefetches the rows that follow. Sums is padded to
// a multiple of [Lanes], and the padding is spoiled.
func (a *Shifted) AddProduct(v, sums []float64) {
	switch byRows := a.check(v, a.Cols, sums, a.Rows); {
	case byRows:
		active.rowDots(a.Rows, a.Cols, a.Data, a.RowStride, a.Shift, v, sums, max(4, 1024/max(a.Cols, 1))*a.RowStride)
	case a.Cols <= 16:
		active.columnAxpys(a.Cols, a.Rows, a.Data, a.ColStride, a.Shift, v, sums, max(a.Rows, 128))
	default: // more columns than the cache can follow at once
		active.columnAxpys(a.Cols, a.Rows, a.Data, a.ColStride, a.Shift, v, sums, 4*a.ColStride)
	}
}

// AddTransposed adds Aᵀ·v to sums, padded likewise. It takes NaN in A for 0, and
// prefetches as many rows again.
func (a *Shifted) AddTransposed(v, sums []float64) {
	if a.check(v, a.Rows, sums, a.Cols) {
		active.rowAxpys(a.Rows, a.Cols, a.Data, a.RowStride, a.Shift, v, sums, a.Rows*a.RowStride)
	} else {
		active.columnDots(a.Cols, a.Rows, a.Data, a.ColStride, a.Shift, v, sums, a.Rows)
	}
}

func (a *Shifted) check(v []float64, terms int, sums []float64, results int) (byRows bool) {
	mustHold(a.Shift, a.Cols, 1, 0)
	mustHold(v, terms, 1, 0)
	mustHold(sums, whole(results+Lanes-1), 1, 0)
	return mustHoldEither(a.Data, a.Rows, a.Cols, a.RowStride, a.ColStride)
}

func rowDotsGo(runs, length int, x []float64, ldx int, shift, v, sums []float64, _ int) {
	for i := 0; i < runs && length > 0; i++ {
		sum := 0.0
		for j, value := range x[i*ldx:][:length] {
			sum += (value - shift[j]) * v[j]
		}
		sums[i] += sum
	}
}

func columnAxpysGo(runs, length int, x []float64, ldx int, shift, v, sums []float64, _ int) {
	for j := 0; j < runs && length > 0; j++ {
		origin, factor := shift[j], v[j]
		for i, value := range x[j*ldx:][:length] {
			sums[i] += (value - origin) * factor
		}
	}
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
