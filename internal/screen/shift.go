package screen

import "math"

// chooseProbes picks up to 64 observations. The first is from the middle, and
// however many follow are spread evenly, so that order in the data does no harm.
func (s *job) chooseProbes(usable func(i int) bool) {
	const parts, step = 64, 39 // step is odd and near parts/φ
	rows := int64(len(s.y))
	s.probes = make([]int, 0, parts)
	for k := range int64(parts) {
		part := (parts/2 + k*step) % parts
		for i := int(part * rows / parts); i < int((part+1)*rows/parts); i++ {
			if usable(i) {
				s.probes = append(s.probes, i)
				break
			}
		}
	}
}

// typical returns the median of the first three probes that x[i*step] has.
// Being a value of the column, it turns a constant into exact zeros.
func (s *job) typical(x []float64, step int) float64 {
	var first, second float64
	found := 0
	for _, i := range s.probes {
		v := x[i*step]
		if v-v != 0 { // an infinite shift would turn Inf into a gap
			continue
		}
		if found++; found == 3 {
			return max(min(first, second), min(max(first, second), v))
		}
		first, second = v, first
	}
	return first
}

// shifts returns a typical value of each column from left to right−1.
func (s *job) shifts(left, right int) []float64 {
	x, rowStride, colStride := s.X.Raw()
	shift := make([]float64, right-left)
	for j := range shift {
		shift[j] = s.typical(x[(left+j)*colStride:], rowStride)
	}
	return shift
}

// exponent returns the e for which size/2^e is about 1, as far as 2^±e can say.
func exponent(size float64) int {
	_, e := math.Frexp(size)
	return min(max(e, -900), 1000)
}
