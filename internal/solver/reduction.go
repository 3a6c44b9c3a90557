package solver

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/scratch"
)

// A Reduction is all that least squares needs of some rows: the triangle of
// √w·[1, X − Shift, Y − Shift]. Below its first row that is the triangle of the
// centred columns.
type Reduction struct {
	fold.Triangle
	Shift      []float64 // Shift[0] is 0
	Weighted   bool      // some observation's weight is not 1
	LogWeights float64   // Σ ln w

	// The rest is for a triangle that comes by its Gram matrix; see route.go.
	gramErrors
	designCols int    // the columns that are factored: those of [1 X], and in a search y too
	trial      *trial // what was taken from the responses before summing
}

// Reset empties r and keeps its memory.
func (r *Reduction) Reset(cols int) {
	r.Triangle.Reset(cols)
	r.Shift, r.Weighted, r.LogWeights, r.gramErrors = scratch.Zeros(r.Shift, cols), false, 0, gramErrors{}
}

// Reduce makes r the reduction of p, which may have no observations.
func (r *Reduction) Reduce(p *Problem) error { return r.reduce(p, foldOnly) }

// ReduceForSearch is Reduce by the quickest route that keeps the remainder of every
// column on any others within verdict.ArithmeticError.
func (r *Reduction) ReduceForSearch(p *Problem) error { return r.reduce(p, forSubmodels) }

func (r *Reduction) reduce(p *Problem, limit gramLimit) error {
	if err := r.triangulate(p, limit); err != nil || p.Weights == nil {
		return err
	}
	_, largest := asm.Extremes(p.Weights)
	r.noteWeights(p, r.N, largest)
	return nil
}

// noteWeights adds the logarithms of the weights of p's n observations.
func (r *Reduction) noteWeights(p *Problem, n int64, largest float64) {
	logs := p.logWeights(n)
	r.Weighted, r.LogWeights = r.Weighted || logs != 0 || largest > 1, r.LogWeights+logs
}

// triangulate finds the triangle: by CholeskyQR if the limit allows, or else by the fold.
func (r *Reduction) triangulate(p *Problem, limit gramLimit) error {
	_, cols := p.Dims()
	r.Reset(cols)
	if !ValidWeights(p.Weights) {
		return p.FirstBadValue()
	}
	heaviest, weightExp := p.chooseShift(r.Shift), 0
	if _, e := math.Frexp(heaviest); e < -60 || e > 150 { // bring extreme weights near 1
		weightExp = (e + 1) >> 1
	}
	src := newReader(p, r.Shift, weightExp)
	defer src.release()
	done := weightExp == 0 && r.choleskyQR(src, limit, heaviest)
	if !done {
		done = r.foldIn(src)
	}
	if done || p.Cancelled() != nil {
		return p.Cancelled()
	}
	if err := p.FirstBadValue(); err != nil {
		return err
	}
	// The data is finite, so a value overflowed when it was weighted.
	_, src.weightExp = math.Frexp(math.Sqrt(heaviest))
	r.foldIn(src)
	return p.Cancelled()
}

// Continue folds the rows of p straight into r, which spares a merge. It reports false,
// and leaves r as it was, if p needs any care or is so heavy as to need shifts of its own.
func (r *Reduction) Continue(p *Problem) bool {
	const outweighs = 32
	rows, _ := p.Dims()
	least, largest, before := 1.0, 1.0, r.N
	if p.Weights != nil {
		least, largest = asm.Extremes(p.Weights)
	}
	if least < 0 || largest*float64(rows) > outweighs*r.Data[0]*r.Data[0] {
		return false
	}
	src := newReader(p, r.Shift, 0)
	defer src.release()
	if !r.Triangle.Continue(src) {
		return false
	}
	r.noteWeights(p, r.N-before, largest)
	return true
}

func (r *Reduction) foldIn(src *reader) (finite bool) {
	r.Triangle.Reset(r.Cols)
	r.gramErrors = gramErrors{}
	finite = r.Fold(src, src.Threads)
	if finite && src.weightExp != 0 {
		exp := make([]int, r.Cols)
		for j := range exp {
			exp[j] = r.Exponent(j) + src.weightExp
		}
		r.Exp = exp
	}
	return finite
}

// Copy makes r equal to src.
func (r *Reduction) Copy(src *Reduction) {
	r.Triangle.Copy(&src.Triangle)
	r.Shift, r.Weighted, r.LogWeights = append(r.Shift[:0], src.Shift...), src.Weighted, src.LogWeights
	r.gramErrors = src.gramErrors
}

// Merge adds the rows of other, which keeps them but may change its shift.
func (r *Reduction) Merge(other *Reduction, threads parallel.Limit) {
	if other.N == 0 {
		return
	}
	if r.N == 0 {
		r.Copy(other)
		return
	}
	ratio := fold.Ldexp(other.Data[0]/r.Data[0], other.Exponent(0)-r.Exponent(0))
	share := 1 / (1 + ratio*ratio) // of the weight, that is r's
	for j, s := range other.Shift {
		if s == r.Shift[j] {
			continue
		}
		// The shift that is nearer the mean leaves less to cancel.
		mean := share*r.mean(j) + (1-share)*other.mean(j)
		if math.Abs(s-mean) < math.Abs(r.Shift[j]-mean) {
			r.reshift(j, s)
		} else {
			other.reshift(j, r.Shift[j])
		}
	}
	r.Triangle.Merge(&other.Triangle, threads)
	r.Weighted, r.LogWeights = r.Weighted || other.Weighted, r.LogWeights+other.LogWeights
}

// mean returns the weighted mean of column j.
func (r *Reduction) mean(j int) float64 {
	return r.Shift[j] + fold.Ldexp(r.Data[j]/r.Data[0], r.Unit(j))
}

// reshift changes the shift of column j.
func (r *Reduction) reshift(j int, shift float64) {
	change := r.inScale(j, r.Shift[j]-shift)
	r.Data[j] += r.Data[0] * change
	r.Shift[j] = shift
}

// Origins returns the shifts in the units of the triangle, which it changes if
// a shift would be out of range. It reuses the memory of old.
func (r *Reduction) Origins(old []float64) []float64 {
	origins := old[:0]
	for j, s := range r.Shift {
		if r.Exp != nil || !fold.Moderate(math.Abs(s)) { // spare the call
			s = r.inScale(j, s)
		}
		origins = append(origins, s)
	}
	return origins
}

// inScale returns a value of column j in that column's units, which it first
// changes if the value would be out of range.
func (r *Reduction) inScale(j int, value float64) float64 {
	if r.Exp != nil || !fold.Moderate(math.Abs(value)) {
		own := 0.0
		for i := range min(j+1, r.Height) {
			own += math.Abs(r.Row(i)[j])
		}
		r.Accommodate(j, own, math.Abs(value), r.Exponent(0))
	}
	return fold.Ldexp(value, -r.Unit(j))
}

// Unit returns the e for which the triangle holds column j divided by 2^e. The
// weights are divided by 4^Exponent(0).
func (r *Reduction) Unit(j int) int { return r.Exponent(j) - r.Exponent(0) }

// Select returns the reduction of the given columns of X and the one response.
func (r *Reduction) Select(ofX []int, threads parallel.Limit) *Reduction {
	columns := []int{0}
	for _, j := range ofX {
		columns = append(columns, 1+j)
	}
	columns = append(columns, r.Cols-1)
	selected, exp := new(Reduction), make([]int, len(columns))
	selected.Reset(len(columns))
	selected.Fold(selection{&r.Triangle, columns}, threads)
	for k, j := range columns {
		selected.Shift[k], exp[k] = r.Shift[j], selected.Exponent(k)+r.Exponent(j)
	}
	selected.N, selected.Weighted, selected.LogWeights = r.N, r.Weighted, r.LogWeights
	if r.Exp != nil {
		selected.Exp = exp
	}
	return selected
}

// Predictors returns the number of columns of X, if there is one response.
func (r *Reduction) Predictors() int { return r.Cols - 2 }

// A selection is the fold.Source of some columns of a triangle.
type selection struct {
	from    *fold.Triangle
	columns []int
}

func (s selection) Dims() (rows, cols int) { return s.from.Height, len(s.columns) }

func (s selection) Load(tile *fold.Tile, first int) int {
	for k, j := range s.columns {
		for i := range tile.Rows {
			tile.Column(k)[i] = s.from.Row(first + i)[j]
		}
	}
	return 0
}
