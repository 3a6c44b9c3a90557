package fold

import (
	"math"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/scratch"
)

// RankTolerance lies between the 3e-16 that rounding leaves of a dependent
// column and the 2e-12 that a minute of millisecond timestamps keeps.
const RankTolerance = 1e-13

// A RankTest decides, left to right, which columns of a triangle depend on
// those admitted before them. Column j = Σ cₖ·xₖ + remainder does when
//
//	‖remainder‖ < RankTolerance · (‖xⱼ‖ + Σ |cₖ|·‖xₖ‖)
//
// which is the rounding that forming the combination could leave, and so does
// not depend on units.
//
// Finding c takes O(j²). So a random combination of the terms ±cₖ·‖xₖ‖ is carried
// along by forward substitution, and only columns that it cannot clear by a
// wide margin pay for c.
type RankTest struct {
	Kept []int // the admitted columns; column Kept[i] has its diagonal in row i

	r        *Triangle
	norms    []float64
	probe, c []float64
}

// Reset starts a test of r's columns, whose norms are given.
func (t *RankTest) Reset(r *Triangle, norms []float64) {
	t.r, t.norms, t.Kept = r, norms, t.Kept[:0]
	t.probe, t.c = scratch.Zeros(t.probe, r.Cols), scratch.Zeros(t.c, r.Cols)
}

// Admit keeps column j unless it is dependent. Columns come in rising order,
// and what is new in column j must all be in row len(Kept).
func (t *RankTest) Admit(j int) bool {
	const margin = 1e7
	row := t.r.Row(len(t.Kept))
	remainder := math.Abs(row[j])
	if !(remainder > RankTolerance*t.norms[j]) {
		return false
	}
	sample := Noise(j)*t.norms[j] - t.probe[j]
	if math.Abs(sample)*margin*RankTolerance > remainder {
		column := func(i int) float64 { return t.r.Row(i)[j] }
		if remainder < RankTolerance*(t.norms[j]+t.Bulk(column)) {
			return false
		}
	}
	asm.Axpy(sample/row[j], row[j+1:], t.probe[j+1:])
	t.Kept = append(t.Kept, j)
	return true
}

// Bulk returns Σ |cₖ|·‖xₖ‖ for the combination of kept columns that has column(i) in row i.
func (t *RankTest) Bulk(column func(i int) float64) (bulk float64) {
	if len(t.Kept) == 0 {
		return 0
	}
	end := t.Kept[len(t.Kept)-1] + 1
	for i := len(t.Kept) - 1; i >= 0; i-- {
		j, row := t.Kept[i], t.r.Row(i)
		t.c[j] = (column(i) - asm.Dot(row[j+1:end], t.c[j+1:end])) / row[j]
		bulk += math.Abs(t.c[j]) * t.norms[j]
	}
	return bulk
}

// Noise returns a number of size 1 to 2 and either sign that looks random but
// depends on i alone.
func Noise(i int) float64 {
	bits := uint64(i+1) * 0x9e3779b97f4a7c15
	bits = (bits ^ bits>>32) * 0xd6e8feb86659fd93
	return math.Float64frombits(bits&(1<<63) | 0x3ff<<52 | bits>>11&(1<<52-1))
}

// Norms returns the Euclidean norm of each column of Data, in the memory of old.
func (t *Triangle) Norms(old []float64) []float64 {
	sums := t.measure(old)
	for j := range t.Cols {
		sums[j] = math.Sqrt(sums[t.Stride+j])
	}
	return sums[:t.Cols]
}
