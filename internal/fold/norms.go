package fold

import "math"

// Norms returns the Euclidean norm of each column of Data, in the memory of old.
func (t *Triangle) Norms(old []float64) []float64 { return t.normsFrom(0, old) }

// NormsBelowTop is Norms without the first row. If the first column is the ones, they
// are the norms about the means.
func (t *Triangle) NormsBelowTop(old []float64) []float64 { return t.normsFrom(1, old) }

func (t *Triangle) normsFrom(row int, old []float64) []float64 {
	sums := t.measure(row, old)
	for j := range t.Cols {
		sums[j] = math.Sqrt(sums[t.Stride+j])
	}
	return sums[:t.Cols]
}

// PseudoRandom returns a number of size 1 to 2 and either sign that looks random but
// depends on i alone.
func PseudoRandom(i int) float64 {
	bits := uint64(i+1) * 0x9e3779b97f4a7c15
	bits = (bits ^ bits>>32) * 0xd6e8feb86659fd93
	return math.Float64frombits(bits&(1<<63) | 0x3ff<<52 | bits>>11&(1<<52-1))
}
