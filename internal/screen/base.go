package screen

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/solver"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A base is the fit of y on a constant and the given columns, with the weights
// scaled to a sum of 1 and y divided by 2^yUnit.
type base struct {
	n     int64
	rank  int
	yUnit int

	// Each row has an orthonormal basis of the model, the constant first, and then
	// the residual, all times the root of the weight. Nil if sums are of no use.
	vectors []float64
	used    []bool

	intercept  float64
	intercepts []float64 // the constant term of each vector of the basis
	bulks      []float64 // the size of the columns that cancel to make each
	ySize      float64   // the square of the same for the residual
}

// withGiven returns the problem of the given columns and so many of zeros.
func (s *job) withGiven(spare int) *solver.Problem {
	rows, p := len(s.y), *s.Problem
	p.X = *mat.NewDenseColMajor(rows, len(s.given)+spare, nil)
	for k, j := range s.given {
		s.copyColumn(&p, k, j)
	}
	return &p
}

// copyColumn sets column k of p to column j of X.
func (s *job) copyColumn(p *solver.Problem, k, j int) {
	rows := len(s.y)
	p.X.Slice(0, rows, k, k+1).Copy(s.X.Slice(0, rows, j, j+1))
}

// newBase returns nil if it meets a bad value.
func (s *job) newBase() *base {
	data := s.withGiven(0)
	m, err := solver.New(data)
	if err == solver.ErrNoObservations {
		return &base{}
	} else if err != nil {
		return nil
	}
	defer m.Release()
	b := &base{n: m.N(), rank: m.Rank()}
	if b.rank > mostSummed {
		return b
	}
	e, basis := m.Estimate(0, solver.Residuals), m.Basis()
	b.yUnit = e.Unit()
	b.measure(m, e, basis)
	residuals, _ := e.Residuals()
	fold.Rescale(residuals, -b.yUnit)
	b.tabulate(data, basis.Orthonormal(), residuals)
	s.chooseProbes(func(i int) bool { return b.used[i] })
	return b
}

// measure relates the basis and the residual to the columns as given.
func (b *base) measure(m *solver.Model, e *solver.Estimate, basis *solver.Basis) {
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
	unit := b.intercepts[0] // brings the weights to a sum of 1
	for a := range b.intercepts {
		b.intercepts[a] /= unit
	}
	b.intercept, b.ySize = e.Scaled(0).Hi, square(unit*yBulk)
}

// size returns the squared bulk of a combination of the basis.
func (b *base) size(coef []float64) (sum float64) {
	for a, c := range coef {
		sum += square(c * b.bulks[a])
	}
	return sum
}

func (b *base) tabulate(data *solver.Problem, basis *solver.Orthonormal, residuals []float64) {
	rows, side := len(residuals), b.rank+1
	b.vectors, b.used = make([]float64, rows*side), make([]bool, rows)
	leaves := parallel.Chunks(rows, 4096, asm.Lanes)
	parallel.For(leaves.Parts, data.Threads.Workers(100*float64(len(b.vectors))), func(leaf int) {
		var tile fold.Tile
		for top, bottom := leaves.Part(leaf); top < bottom; top += tile.Rows {
			tile.Resize(min(fold.MaxTileRows, bottom-top), b.rank)
			basis.Load(&tile, top)
			asm.Pack(b.rank, tile.Rows, b.vectors[top*side:], side, tile.Data, tile.Stride, 1, nil)
			for i := top; i < top+tile.Rows; i++ {
				if b.used[i] = data.Usable(i); b.used[i] {
					b.vectors[i*side+b.rank] = b.vectors[i*side] * residuals[i]
				}
			}
		}
	})
}
