package rolling

import (
	"math"
	"slices"
	"sync"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
)

// This file moves rows and triangles into the lanes, and triangles out of them.
//
// Lanes take values and weights that are 0, or of a size from 2^−reach to 2^reach. Any
// other becomes NaN, which spreads to just the cores that hold it.
const (
	reach       = 100
	leastSquare = 1.0 / (1 << (3 * reach)) // of a weighted value
	// An empty triangle has ridge on its diagonal. That is lost beside the rounding of
	// any data, and yet no pivot is 0, and no weight underflows as its row is rotated in.
	ridge     = leastSquare * 0x1p-230
	ridgeOnly = 0x1p-240 // a smaller element of R does not come from the data
)

func inReach(v float64) bool { return math.Float64bits(v)<<1>>53-(1023-reach) < 2*reach }

// chooseWeightUnits takes them from the first cores. Weights that decay along a series
// then stay in reach.
func (l *lanes) chooseWeightUnits() {
	clear(l.weightExp[:])
	for lane := 0; l.data.Weights != nil && lane < l.runs; lane++ {
		core := l.data.Weights[l.start(lane):][l.run-1 : min(l.window, 2*l.run)]
		if i := slices.IndexFunc(core, func(w float64) bool { return w > 0 }); i >= 0 {
			l.weightExp[lane] = max(math.Ilogb(core[i]), -1022) / 2
		}
	}
}

// load fills dst with the rows of each run from row lo on, as far as the data goes.
func (l *lanes) load(dst []asm.Vector, lo int) {
	x, rowStride, colStride := l.data.X.Raw()
	y, yStride, _ := l.data.Y.Raw()
	for part := range slices.Chunk(dst, rowsAtATime*l.cols) {
		for i := 0; i < len(part); i += l.cols {
			part[i] = asm.Vector{1, 1, 1, 1, 1, 1, 1, 1}
		}
		for lane := 0; lane < l.runs && l.start(lane)+lo < l.rows; lane++ {
			first := l.start(lane) + lo
			rows := part[:min(len(part), min(rowsAtATime, l.rows-first)*l.cols)]
			if l.data.Weights != nil {
				l.loadColumn(rows, lane, 0, l.data.Weights[first:], 1, fold.Ldexp(1, -2*l.weightExp[lane]))
			}
			for j := range l.cols - 2 {
				l.loadColumn(rows, lane, 1+j, x[first*rowStride+j*colStride:], rowStride, 1)
			}
			l.loadColumn(rows, lane, l.cols-1, y[first*yStride:], yStride, 1)
		}
		lo += rowsAtATime
	}
}

// loadColumn fills column j of one lane. A gap gives its row a weight of 0.
func (l *lanes) loadColumn(rows []asm.Vector, lane, j int, values []float64, stride int, scale float64) {
	for i, from, cols := j, 0, l.cols; i < len(rows); i, from = i+cols, from+stride {
		v := values[from] * scale
		switch {
		case inReach(v) || values[from] == 0:
		case math.IsNaN(v):
			v, rows[i-j][lane] = 0, 0
		default:
			v = math.NaN()
		}
		rows[i][lane] = v
	}
}

// emptyCore empties the first core.
func (l *lanes) emptyCore() {
	clear(l.cores[:l.coreSize()])
	_, triangle := l.core(0)
	for width, row := l.cols-1, triangle[l.cols:]; width > 0; width, row = width-1, row[width:] {
		for lane := range asm.Lanes {
			row[0][lane] = ridge
		}
	}
}

// loadCore fills the empty first core from the tree.
func (l *lanes) loadCore() {
	low, triangle := l.core(0)
	l.centred = vectors(l.centred, (l.cols-1)*l.cols)
	r, centred := &l.reduction, l.centred
	clear(centred)
	for lane := range l.runs {
		l.blocks.reduce(r, l.start(lane)+l.run-1, l.start(lane)+l.window)
		if r.N == 0 {
			continue
		}
		l.numbers = r.Norms(l.numbers)
		held := func(i, j int) float64 { return fold.Ldexp(r.Row(i)[j], r.Exponent(j)-l.weightExp[lane]) }
		weight := held(0, 0) * held(0, 0)
		low[0][lane], triangle[0][lane] = float64(r.N), weight
		for j := 1; j < l.cols; j++ {
			mean := wide.Sum(r.Shift[j], held(0, j)/held(0, 0))
			triangle[j][lane], low[j][lane] = mean.Hi, mean.Lo
			spread := fold.Ldexp(l.numbers[j]/l.numbers[0], r.Unit(j))
			if !inReach(weight) || r.Shift[j] != 0 && !inReach(r.Shift[j]) || l.numbers[j] != 0 && !inReach(spread) {
				triangle[j][lane] = math.NaN()
			}
			for i := 1; i < r.Height; i++ {
				centred[(i-1)*l.cols][lane], centred[(i-1)*l.cols+j][lane] = 1, held(i, j)
			}
		}
	}
	asm.RotateRows(l.cols-1, l.cols-1, triangle[l.cols:], centred)
}

// unload sets l.reduction to one lane of the core of the window that ends at row last.
// It reports false if the window has a value that is out of reach.
func (l *lanes) unload(depth, lane, last int) bool {
	low, u := l.core(depth)
	r := &l.reduction
	r.Reset(l.cols)
	r.Grow(l.cols)
	for j := 1; j < l.cols; j++ {
		r.Shift[j] = u[j][lane]
		if math.IsNaN(r.Shift[j]) {
			return false
		}
	}
	for k, values := 0, low; k < l.cols; k, values = k+1, u {
		root, row := math.Sqrt(u[0][lane]), r.Row(k)[k:]
		for j := range row {
			v := root
			if j > 0 {
				v *= values[j][lane]
			}
			if math.Abs(v) > ridgeOnly {
				row[j] = v
			}
		}
		u = u[len(row):]
	}
	r.N, r.Weighted = int64(low[0][lane]), l.data.Weights != nil
	if r.Weighted {
		r.LogWeights = l.logWeights(last+1-l.window, last+1) - 2*math.Ln2*float64(l.weightExp[lane])*float64(r.N)
	}
	return true
}

// sumsOfLogs returns a function for Σ ln w over the observations in rows lo to hi−1, as
// nearly as the verdicts need it. It subtracts integers, so other rows have no effect.
func sumsOfLogs(data *solver.Problem) func(lo, hi int) float64 {
	const unit = 0x1p-16
	running := sync.OnceValue(func() []int64 {
		sums := make([]int64, len(data.Weights)+1)
		for i := range data.Weights {
			sums[i+1] = sums[i]
			if data.Usable(i) {
				sums[i+1] += int64(solver.SumOfLogs(data.Weights[i:i+1]) / unit)
			}
		}
		return sums
	})
	return func(lo, hi int) float64 { return unit * float64(running()[hi]-running()[lo]) }
}
