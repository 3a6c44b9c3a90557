package screen

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/gappy"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A base is the fit of y on a constant and the given terms, with the weights
// scaled to a sum of 1 and y divided by 2^yUnit.
type base struct {
	n     int64
	rank  int
	yUnit int

	// Each row has an orthonormal basis of the model, the constant first, and then
	// the residual, all times the root of the weight. Nil if sums are of no use.
	vectors  []float64
	roots    []float64    // the first of those vectors
	lightest float64      // the least size of an observation's root
	used     []asm.RowSet // the observations in each tile

	intercept  float64
	intercepts []float64 // the constant term of each vector of the basis
	bulks      []float64 // the size of the columns that cancel to make each
	yBulk      float64   // the same for the residual
}

func (s *job) newBase() *base {
	y := s.observed(nil, s.given)
	if slices.ContainsFunc(s.given, func(v variable) bool { return v.levels > mostDummies }) {
		return &base{n: s.count(y)}
	}
	data := s.problem(new([]float64), s.given, y)
	m, err := solver.New(data)
	if err != nil { // no observations
		return &base{}
	}
	defer m.Release()
	e, basis := m.Estimate(0, solver.Residuals), m.Basis()
	b := &base{n: m.N(), rank: m.Rank(), yUnit: e.Unit()}
	unit := b.measure(m, e, basis)
	residuals, spare := e.Residuals()
	e.Weigh(residuals, 0)
	b.tabulate(basis.Orthonormal(), residuals, unit, s.Threads)
	b.roots, b.lightest = spare, 1
	for i := range b.roots {
		b.roots[i] = b.vectors[i*(b.rank+1)]
		if size := math.Abs(b.roots[i]); size < b.lightest && !math.IsNaN(residuals[i]) {
			b.lightest = size
		}
	}
	s.chooseShifts(data)
	return b
}

// measure relates the basis and the residual to the columns as given. It returns
// the factor for the roots that brings the weights to a sum of 1.
func (b *base) measure(m *solver.Model, e *solver.Estimate, basis *solver.Basis) (unit float64) {
	coef, yBulk := make([]wide.Float, b.rank), e.Norms().Raw
	for a := range b.rank {
		basis.Column(coef, a)
		bulk := 0.0
		for i, c := range coef[:a+1] {
			bulk += math.Abs(c.Hi) * m.Norms(m.Kept(i)).Raw
		}
		b.intercepts, b.bulks = append(b.intercepts, coef[0].Hi), append(b.bulks, bulk)
		yBulk += math.Abs(e.Scaled(m.Kept(a)).Hi) * m.Norms(m.Kept(a)).Raw
	}
	if basis.Correction != nil { // last, since its product with R⁻¹ would round away what it mends
		b.intercepts = mat.MulVec(basis.Correction.T(), b.intercepts, mat.Threads(1))
	}
	unit = b.intercepts[0]
	for a := range b.intercepts {
		b.intercepts[a] /= unit
	}
	b.intercept, b.yBulk = e.Scaled(0).Hi, math.Abs(unit)*yBulk
	return unit
}

// bulk returns that of a combination of the basis.
func (b *base) bulk(coef []float64) (sum float64) {
	for a, c := range coef {
		sum += math.Abs(c) * b.bulks[a]
	}
	return sum
}

// tabulate takes weighted residuals, with NaN in the rows that are no observations.
func (b *base) tabulate(basis *solver.Orthonormal, residuals []float64, unit float64, threads parallel.Limit) {
	rows, side, units := len(residuals), b.rank+1, slices.Repeat([]float64{unit}, asm.SetRows)
	b.used = make([]asm.RowSet, gappy.Tiles(rows))
	b.vectors = make([]float64, len(b.used)*asm.SetRows*side+asm.Lanes) // kernels read whole vectors
	parallel.For(len(b.used), threads.Workers(100*float64(len(b.vectors))), func(t int) {
		space, top := idlePartialSpaces.Get(), t*asm.SetRows
		defer idlePartialSpaces.Put(space)
		tile := &space.tile
		tile.Resize(min(asm.SetRows, rows-top), side)
		tile.Cols = b.rank
		basis.Load(tile, top)
		copy(tile.Column(b.rank), residuals[top:])
		b.used[t] = asm.WeighPresent(tile.Column(b.rank), units[:tile.Rows])
		asm.Pack(side, tile.Rows, b.vectors[top*side:], side, tile.Data, tile.Stride, 1, nil)
	})
}
