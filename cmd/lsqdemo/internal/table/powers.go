package table

import (
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
)

// The powers of a column that lies far from 0, such as a year, are nearly collinear. A
// power's separation is what the lower ones leave of it, over the size of the terms that
// cancel. Rounding the powers costs a fit ε over that.
const (
	harmless      = 1e-4  // above this, the powers may be rounded
	leastRefined  = 2e-12 // below this, the rank rule may take a power for aliased
	leastStreamed = 1e-8  // below this, a fit that cannot refine has too few digits
)

// keepDigits decides which columns to centre, and whether products must stay unrounded.
func (r *reader) keepDigits(s *Schema, held []*chunk) {
	inProduct := map[string]bool{}
	powers := map[string][]int{} // that one model may hold, by column
	for _, t := range s.Terms {
		for _, f := range t.Factors {
			inProduct[f.Column] = inProduct[f.Column] || !t.plain()
			if f.centrable() && !slices.Contains(powers[f.Column], f.Power) && (!r.spec.Screen || r.required[t.key()]) {
				powers[f.Column] = append(powers[f.Column], f.Power)
			}
		}
	}
	refines, least := !r.streaming && !r.spec.Screen, leastStreamed
	if refines {
		least = leastRefined
	}
	ratios := map[string]float64{} // by column: of the separation of each power to that of the last
	for j, c := range s.Columns {
		if !inProduct[c.Name] || r.predictors[c.Name].kind == Category {
			continue
		}
		values := r.observed(r.predictors[c.Name], held)
		mean, deviation := standardize(values)
		ratios[c.Name] = deviation / math.Hypot(mean, deviation) / 2
		degree, farOut := len(powers[c.Name])+oneIf(r.spec.Screen), 0 < deviation && deviation < math.Abs(mean)
		if degree < 2 || !farOut || separation(values, ratios[c.Name], degree) >= least {
			continue
		}
		if r.spec.NoIntercept || !s.hasLowerPowers(c.Name) {
			r.notef("Column %s lies so far from 0 that its powers may lose digits, or be aliased by rounding; add the intercept and every lower power to mend that.", quote(c.Name))
			continue
		}
		digits := int(math.Log10(math.Abs(mean)/deviation)) + 1
		centre, _ := strconv.ParseFloat(strconv.FormatFloat(mean, 'e', digits, 64), 64)
		s.Columns[j].Centre, ratios[c.Name] = centre, 0.5
		r.notef("Column %s lies too far from 0 to tell its powers apart, so it is centred at %s.", quote(c.Name), strconv.FormatFloat(centre, 'f', -1, 64))
	}
	s.Unrounded = refines && slices.ContainsFunc(s.Terms, func(t Term) bool {
		left, degree := 1.0, 0
		for _, f := range t.Factors {
			if ratio, ok := ratios[f.Column]; ok {
				k := max(f.Power, -f.Power)
				left, degree = left*math.Pow(ratio, float64(k)), degree+k
			}
		}
		return degree > 1 && left < harmless
	})
}

// centrable reports whether f is a positive power of its column itself.
func (f Factor) centrable() bool { return f.Function == "" && f.Power > 0 }

// hasLowerPowers reports whether another origin for a column leaves the span of the
// terms and an intercept as it is.
func (s Schema) hasLowerPowers(column string) bool {
	keys := keysOf(append([]Term{{}}, s.Terms...))
	for _, t := range s.Terms {
		for i, f := range t.Factors {
			if f.Column == column && f.centrable() && !keys[t.lowered(i).key()] {
				return false
			}
		}
	}
	return true
}

// observed returns a column's values in the rows that have a response.
func (r *reader) observed(c *column, held []*chunk) (values []float64) {
	for _, k := range held {
		for row := range slices.Chunk(k.values, len(r.columns)) {
			if !math.IsNaN(row[c.index] + row[r.response.index]) {
				values = append(values, row[c.index])
			}
		}
	}
	return values
}

// standardize takes the mean from some values, and divides them by their deviation.
func standardize(values []float64) (mean, deviation float64) {
	var m numeric.Moments
	for _, v := range values {
		m.Add(v)
	}
	mean, deviation = m.Mean, math.Sqrt(m.Squares/float64(m.N))
	for i, v := range values {
		values[i] = (v - mean) / deviation
	}
	return mean, deviation
}

// separation returns that of the highest power, up to a degree, that some standardized
// values can tell from the lower ones. It follows Stieltjes's recurrence for their
// orthonormal polynomials.
func separation(values []float64, ratio float64, degree int) float64 {
	const breakdown = 1e-10 // there are no more distinct values
	n := float64(len(values))
	before, current := make([]float64, len(values)), slices.Repeat([]float64{1}, len(values))
	left, beta := 1.0, 0.0
	for range degree {
		var alpha, squares float64
		for i, u := range values {
			alpha += u * current[i] * current[i] / n
		}
		for i, u := range values {
			before[i] = (u-alpha)*current[i] - beta*before[i]
			squares += before[i] * before[i]
		}
		beta = math.Sqrt(squares / n)
		if beta < breakdown {
			break
		}
		for i := range before {
			before[i] /= beta
		}
		before, current, left = current, before, left*beta*ratio
	}
	return left
}
