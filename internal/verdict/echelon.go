package verdict

import (
	"math"
	"slices"

	"github.com/qrfit/qrfit/asm"
	"github.com/qrfit/qrfit/internal/fold"
	"github.com/qrfit/qrfit/internal/scratch"
)

// An Echelon finds the rank of a triangle, by rotating its rows until the kept
// columns alone form a triangle in the first of them. The rows below hold what
// those columns leave of every other.
type Echelon struct {
	Kept []int // in rising order; column Kept[i] has its diagonal in row i

	r     *fold.Triangle
	norms []Norms
	most  int // the rank that the rows allow
	coef  []float64

	// A relation takes O(rank²) to find. So the sum of its terms with random signs is
	// carried along by forward substitution, and shows most columns independent in O(rank).
	sums []float64
}

// Scan goes through the columns of r from first to end−1, and keeps each that does
// not depend on those kept before it. It keeps no more than there are observations.
func (e *Echelon) Scan(r *fold.Triangle, norms []Norms, first, end int, observations int64) {
	const margin = 1e7 // for the chance that the random signs cancel
	e.r, e.norms, e.most, e.Kept = r, norms, int(min(observations, int64(r.Height))), e.Kept[:0]
	e.sums = scratch.Zeros(e.sums, r.Cols)
	for j := first; j < end && len(e.Kept) < e.most; j++ {
		e.eliminate(j, min(j+1, r.Height))
		row := r.Row(len(e.Kept))
		remainder, size := math.Abs(row[j]), norms[j].Size()
		signedBulk := fold.PseudoRandom(j)*size - e.sums[j]
		if dependent(remainder, size) {
			continue
		}
		if dependent(remainder, margin*math.Abs(signedBulk)) && dependent(remainder, e.Relation(j).bulk) {
			continue
		}
		asm.Axpy(signedBulk/row[j], row[j+1:], e.sums[j+1:])
		e.Kept = append(e.Kept, j)
	}
}

// Exchange comes after a scan of the same columns. It brings in each dropped column
// that the kept ones reproduce poorly, in place of the weakest of them.
func (e *Echelon) Exchange(first, end int) {
	const rounds = 10 // each exchange enlarges the kept columns' volume, and two or three rounds settle
	saturated, changed := len(e.Kept) == e.most, false
	for round, again := 0, len(e.Kept) < end-first; again && round < rounds; round++ {
		again = false
		for j := first; j < end; j++ {
			if !e.Keeps(j) && (changed || e.doubtful(j)) && e.admit(j, saturated || changed) {
				again, changed = true, true
			}
		}
	}
}

// Keeps reports whether column j is kept.
func (e *Echelon) Keeps(j int) bool {
	_, found := slices.BinarySearch(e.Kept, j)
	return found
}

// doubtful reports whether a column that the scan dropped is worth a closer look.
func (e *Echelon) doubtful(j int) bool {
	return max(e.Remainder(j), Roundoff*math.Abs(e.sums[j])) > negligibleShare*e.norms[j].Size()
}

// admit keeps column j if it is independent, or is owed an exchange.
func (e *Echelon) admit(j int, strict bool) (changed bool) {
	for relation := e.Relation(j); relation.Dependent(); relation = e.Relation(j) {
		weakest, ok := relation.Exchange(strict || changed)
		if !ok {
			return changed
		}
		e.remove(weakest)
		changed = true
	}
	e.insert(j)
	return true
}

// Impose comes after a scan, and keeps columns that were chosen on better evidence. It
// passes over one whose remainder is lost in the rounding of this triangle.
func (e *Echelon) Impose(columns []int) {
	for _, j := range slices.Clone(e.Kept) {
		if _, found := slices.BinarySearch(columns, j); !found {
			e.remove(j)
		}
	}
	for _, j := range columns {
		if e.Keeps(j) {
			continue
		}
		relation, bulk := e.Relation(j), e.norms[j].Shifted
		for _, k := range e.Kept {
			bulk += math.Abs(e.coef[k]) * e.norms[k].Shifted
		}
		if relation.Remainder > ArithmeticError*bulk {
			e.insert(j)
		}
	}
}

// insert keeps column j, in its place among the others.
func (e *Echelon) insert(j int) {
	place, _ := slices.BinarySearch(e.Kept, j)
	e.eliminate(j, e.r.Height)
	for i := len(e.Kept); i > place; i-- {
		e.rotate(i-1, i, j)
	}
	e.Kept = slices.Insert(e.Kept, place, j)
}

// remove drops a kept column, and closes the gap in the triangle.
func (e *Echelon) remove(j int) {
	place, _ := slices.BinarySearch(e.Kept, j)
	e.Kept = slices.Delete(e.Kept, place, place+1)
	for i := place; i < len(e.Kept); i++ {
		e.rotate(i, i+1, e.Kept[i])
	}
}

// eliminate rotates the remainder of column j, which ends above row end, into one row.
func (e *Echelon) eliminate(j, end int) {
	for i := len(e.Kept) + 1; i < end; i++ {
		e.rotate(len(e.Kept), i, j)
	}
}

// rotate moves column j out of the lower row and into the upper.
func (e *Echelon) rotate(upper, lower, j int) {
	x, y := e.r.Row(upper), e.r.Row(lower)
	if a, b := x[j], y[j]; b != 0 {
		fold.Givens(&a, &b).Apply(x, y)
		x[j], y[j] = a, b
	}
}

// Remainder returns the norm of what the kept columns leave of column j.
func (e *Echelon) Remainder(j int) float64 {
	sum := 0.0
	for i := len(e.Kept); i < e.r.Height && len(e.Kept) < e.most; i++ {
		sum += e.r.Row(i)[j] * e.r.Row(i)[j]
	}
	return math.Sqrt(sum)
}

// Relation writes column j in terms of the kept ones.
func (e *Echelon) Relation(j int) Relation {
	e.coef = scratch.Zeros(e.coef, e.r.Cols)
	for i, k := range e.Kept {
		e.coef[k] = e.r.Row(i)[j]
	}
	e.Solve(e.coef)
	relation := Relate(&e.norms[j], e.Remainder(j))
	for _, k := range e.Kept {
		relation.Add(e.coef[k], k, &e.norms[k])
	}
	return relation
}

// Solve overwrites v with R⁻¹v, for the triangle R of the kept columns. Like them, v
// is indexed by column; it is 0 for those not kept.
func (e *Echelon) Solve(v []float64) {
	for i := len(e.Kept) - 1; i >= 0; i-- {
		j, end, row := e.Kept[i], e.Kept[len(e.Kept)-1]+1, e.r.Row(i)
		v[j] = (v[j] - asm.Dot(row[j+1:end], v[j+1:end])) / row[j]
	}
}

// SolveTransposed sets x to R⁻ᵀv, indexed as in [Echelon.Solve], and spoils v.
func (e *Echelon) SolveTransposed(x, v []float64) {
	for i, j := range e.Kept {
		end, row := e.Kept[len(e.Kept)-1]+1, e.r.Row(i)
		x[j] = v[j] / row[j]
		asm.Axpy(-x[j], row[j+1:end], v[j+1:end])
	}
}
