package stats

import (
	"slices"

	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/wide"
	"github.com/qrfit/qrfit/mat"
)

// A solution is what a Fit keeps of its model, in the model's units. It gives
// the value of any combination of the coefficients, be that a prediction or a
// restriction, and the combination's coordinates in the orthonormal basis of
// the design, on which its standard error depends.
type solution struct {
	intercept    bool
	place        []int // of each coefficient among the kept ones, and after those the aliased
	units        []int // the column of coefficient j is held divided by 2^units[j],
	responseUnit int   // the response by 2^responseUnit,
	weightUnit   int   // and the weights by 4^weightUnit
	powers       *powers

	coef       []wide.Float // of the kept columns
	inverse    []wide.Float // R⁻¹, each column down to the diagonal
	correction []float64    // solver.Basis.Correction by columns, or nil

	noise     noise
	relations relations
}

// units returns the unit of each coefficient's column.
func (a *analysis) units() []int {
	units := make([]int, a.model.Response-a.first())
	for j := range units {
		units[j] = a.model.Unit(j + a.first())
	}
	return units
}

// keepSolution sets f.Aliased, and all of f.solution but the noise.
func (a *analysis) keepSolution(f *Fit) {
	m, s, rank := &a.model, &f.solution, f.Rank
	*s = solution{
		intercept: !a.noIntercept, units: a.units(), powers: a.powers,
		responseUnit: m.Unit(m.Response), weightUnit: m.Exponent(0),
		coef: make([]wide.Float, rank), inverse: make([]wide.Float, rank*(rank+1)/2),
	}
	f.Aliased = slices.Repeat([]bool{true}, len(f.Names))
	var column []wide.Float
	for k, kept := range m.Kept {
		f.Aliased[kept-a.first()], s.coef[k] = false, a.estimate.Coef[kept]
		column = m.Column(a.basis.Inverse, k, column)
		for i, j := range m.Kept[:k+1] {
			s.column(k)[i] = column[j]
		}
	}
	if a.basis.Correction != nil {
		s.correction = elements(a.basis.Correction.T())
	}
	s.arrange(f.Aliased)
	a.keepRelations(s)
	f.sample = a.describeSample()
}

// arrange sets s.place.
func (s *solution) arrange(aliased []bool) {
	s.place = make([]int, len(aliased))
	kept, lost := 0, s.rank()
	for j := range aliased {
		if aliased[j] {
			s.place[j], lost = lost, lost+1
		} else {
			s.place[j], kept = kept, kept+1
		}
	}
}

func (s *solution) rank() int { return len(s.coef) }

// power returns the power of x, or the column of the model, that coefficient j goes with.
func (s *solution) power(j int) int {
	if s.intercept {
		return j
	}
	return j + 1
}

// exponent returns the e for which expanded coefficient j is held divided by 2^e.
func (s *solution) exponent(j int) int {
	return s.responseUnit - s.units[j] - s.powers.exponent(s.power(j))
}

// column returns column k of R⁻¹.
func (s *solution) column(k int) []wide.Float { return s.inverse[k*(k+1)/2:][:k+1] }

// expanded returns coefficients of the model's columns as those that the user
// sees. They differ only in a polynomial.
func (s *solution) expanded(coef []wide.Float) []wide.Float {
	if s.powers != nil {
		coef = slices.Clone(coef)
		s.powers.expand(coef)
	}
	return coef
}

// root returns a square root of (XᵀWX)⁻¹. Its rows are the coordinates of the
// coefficients, and zero for those aliased.
func (s *solution) root(threads parallel.Limit) *mat.Dense {
	root := mat.NewDense(len(s.place), s.rank(), nil)
	for k := range s.coef {
		column := s.expanded(s.column(k))
		for j, i := range s.place {
			if i <= k {
				root.Set(j, k, column[i].Hi)
			}
		}
	}
	return s.corrected(root, threads)
}

// corrected turns rows that have been multiplied by R⁻¹ into coordinates.
func (s *solution) corrected(rows *mat.Dense, threads parallel.Limit) *mat.Dense {
	if s.correction == nil {
		return rows
	}
	return mat.Mul(rows, mat.NewDenseColMajor(s.rank(), s.rank(), s.correction), mat.Threads(int(threads)))
}

// elements returns a copy of a's elements, row by row.
func elements(a *mat.Dense) []float64 {
	data, _, _ := a.Clone().Raw()
	return data
}
