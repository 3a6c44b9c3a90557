package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/mat"
)

// A row is an observation if it has no gap and its weight is above 0. This file
// says so for one row, in Usable, and for many at a time, in roots.

// Usable reports whether row i is an observation.
func (p *Problem) Usable(i int) bool {
	if p.Weights != nil && !(p.Weights[i] > 0) {
		return false
	}
	_, cols := p.Dims()
	for j := 1; p.SkipMissing && j < cols; j++ {
		if math.IsNaN(p.at(i, j)) {
			return false
		}
	}
	return true
}

// roots takes a flag for each row of a tile, NaN if it has a gap and otherwise 0.
// It leaves √w for the observations and 0 for the other rows.
func (r *reader) roots(flags []float64, first int) (observations int) {
	if r.Weights == nil && r.weightExp == 0 && asm.Dot(flags, flags) == 0 { // spare the square roots
		return copy(flags, ones[:])
	}
	observations = asm.Roots(flags, r.weights(first, len(flags)))
	if r.unweighted {
		markPositive(flags)
	}
	fold.Rescale(flags, -r.weightExp)
	return observations
}

// rootsOf sets the roots of rows whose residuals are given, NaN where there is a gap.
func (r *reader) rootsOf(roots, residuals []float64, first int) (observations int) {
	clear(roots)
	asm.Axpy(0, residuals, roots)
	return r.roots(roots, first)
}

func markPositive(x []float64) {
	for i, v := range x {
		if v > 0 {
			x[i] = 1
		}
	}
}

// rowFactors sets the roots of a plain tile. They may be its column 0.
func (r *reader) rowFactors(roots []float64, tile *fold.Tile, first int) (observations int) {
	clear(roots)
	for j := 1; j < tile.Cols && !tile.Complete(); j += len(zeros) { // 0·x is NaN unless x is finite
		asm.Product(tile.Rows, 1, min(len(zeros), tile.Cols-j), 1, tile.Data[j*tile.Stride:], tile.Stride, zeros[:], 0, roots, 0)
	}
	return r.roots(roots, first)
}

func (p *Problem) weights(first, rows int) []float64 {
	if p.Weights == nil {
		return ones[:rows]
	}
	return p.Weights[first:][:rows]
}

// ValidWeights reports whether no weight is negative or infinite.
func ValidWeights(weights []float64) bool {
	lo, hi := asm.Extremes(weights)
	return lo >= 0 && hi <= math.MaxFloat64
}

// Observations say which rows of a problem count, for those who read its
// columns a few at a time.
type Observations struct {
	N     int64
	Roots []float64 // √w, and 0 in a row that is no observation
}

// Observe reads a problem of one response once.
func (p *Problem) Observe() (*Observations, error) {
	rows, cols := p.Dims()
	flags := mat.MulVec(&p.X, make([]float64, cols-2), mat.Threads(int(p.Threads))) // 0·x is NaN unless x is finite
	asm.Axpy(0, p.Y.Col(0), flags)
	if !ValidWeights(p.Weights) || !fold.Finite(flags) && (holdsInf(&p.X) || holdsInf(&p.Y)) {
		return nil, p.FirstBadValue()
	}
	o, r := &Observations{Roots: flags}, reader{Problem: *p}
	for i := 0; i < rows; i += fold.MaxTileRows {
		o.N += int64(r.roots(flags[i:min(i+fold.MaxTileRows, rows)], i))
	}
	return o, nil
}

func holdsInf(a *mat.Dense) bool {
	if _, _, colStride := a.Raw(); colStride != 1 {
		a = a.T()
	}
	rows, cols := a.Dims()
	data, stride, _ := a.Raw()
	for i := 0; i < rows && cols > 0; i++ {
		if fold.HoldsInf(data[i*stride:][:cols]) {
			return true
		}
	}
	return false
}

// logWeights returns Σ ln w over the observations, of which there are n.
func (p *Problem) logWeights(n int64) (sum float64) {
	rows, cols := p.Dims()
	if p.Weights == nil || !p.SkipMissing || n == int64(rows) {
		return SumOfLogs(p.Weights)
	}
	r, b, tiles := reader{Problem: *p}, idleBlocks.Get(), fold.Tiles(rows, cols)
	defer idleBlocks.Put(b)
	for i := range tiles.Parts {
		lo, hi := tiles.Part(i)
		b.Resize(hi-lo, cols)
		r.loadUnweighted(&b.Tile, lo, nil)
		r.rowFactors(b.Column(0), &b.Tile, lo)
		sum += 2 * SumOfLogs(b.Column(0))
	}
	return sum
}

// SumOfLogs returns Σ ln x over the positive x, which are finite. It multiplies
// mantissas and adds exponents, and takes one logarithm for a run of them.
func SumOfLogs(x []float64) (sum float64) {
	const mantissa, one, run = 1<<52 - 1, 0x3ff << 52, 512
	for lo := 0; lo < len(x); lo += run {
		product, exponent := 1.0, 0
		for _, v := range x[lo:min(lo+run, len(x))] {
			if v < 0x1p-1022 {
				if v <= 0 {
					continue
				}
				v, exponent = v*0x1p64, exponent-64
			}
			bits := math.Float64bits(v)
			product *= math.Float64frombits(bits&mantissa | one)
			exponent += int(bits>>52) - 0x3ff
		}
		fraction, e := math.Frexp(product)
		sum += math.Log(2*fraction) + float64(exponent+e-1)*math.Ln2
	}
	return sum
}
