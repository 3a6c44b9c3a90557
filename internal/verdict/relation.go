package verdict

import "math"

// RankTolerance lies between the 3e-16 that rounding leaves of a dependent
// column and the 2e-12 that a minute of millisecond timestamps keeps.
const RankTolerance = 1e-13

// A Relation writes a column as a combination of others plus a remainder.
type Relation struct {
	Remainder float64 // its norm

	size, bulk float64 // of the column, and of the whole relation
	data       float64 // Σ |c|·Data, the ones aside
	squares    float64 // Σ (c·Arithmetic)², likewise
	largest    float64 // of the terms that could be dropped,
	weakest    int     // and its column
}

// Relate starts the relation of a column, with no terms.
func Relate(column *Norms, remainder float64) Relation {
	return Relation{Remainder: remainder, size: column.Size(), bulk: column.Size(), data: column.Data, squares: column.Arithmetic * column.Arithmetic}
}

// Add adds c times the column of the given number and norms.
func (r *Relation) Add(c float64, number int, column *Norms) {
	c = math.Abs(c)
	term := c * column.Size()
	r.bulk += term
	if column.Ones {
		return
	}
	r.data, r.squares = r.data+c*column.Data, r.squares+c*column.Arithmetic*c*column.Arithmetic
	if term > 0.99*r.largest { // of terms that are alike, the later
		r.largest, r.weakest = max(r.largest, term), number
	}
}

// Dependent is the rank rule: it reports whether some column of the relation is
// redundant. Once it is, further terms keep it so.
func (r *Relation) Dependent() bool { return dependent(r.Remainder, r.bulk) }

func dependent(remainder, bulk float64) bool { return !(remainder > RankTolerance*bulk) }

// What the kept columns may leave of a dropped one, as a share of its size.
const (
	negligibleShare = 1e-11
	exactShare      = 1e-6 // if the relation is exact to rounding, as end − start = duration is
)

// Exchange says, of a dependent relation, whether its column should be kept in
// place of another, and which. With strict, an exact relation gets no allowance:
// set it once an exchange has shown the order of the columns to be unhelpful, and
// when there are no rows left, so that every relation is exact.
func (r *Relation) Exchange(strict bool) (weakest int, ok bool) {
	share := negligibleShare
	if !strict && r.Remainder <= ArithmeticError*r.bulk {
		share = exactShare
	}
	left := max(r.Remainder, Roundoff*math.Sqrt(r.squares)) // the terms cannot cancel any better
	return r.weakest, left > share*r.size && r.largest > 2*r.size
}

// SpansConstant says, of the relation of the ones, whether the others span them.
// An ill-conditioned design does not pass by its bulk alone.
func (r *Relation) SpansConstant() bool { return r.Remainder < 1e-8*r.size && r.Dependent() }

// DataError bounds what rounding the data to float64 adds to the remainder.
func (r *Relation) DataError() float64 { return 2 * Roundoff * r.data }

// ArithmeticError bounds how far the factorization has moved the remainder.
func (r *Relation) ArithmeticError() float64 { return ArithmeticError * math.Sqrt(r.squares) }

// Clearly times its floor is the least effect that a perfect fit shows to be there.
const Clearly = 16

// Floor is the perfect-fit rule: for the relation of a response, it is the largest
// remainder that is only rounding. Refinement removes that of the arithmetic.
func (r *Relation) Floor(refined bool) float64 {
	if refined {
		return r.DataError()
	}
	return r.DataError() + r.ArithmeticError()
}
