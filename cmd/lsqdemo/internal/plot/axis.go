package plot

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
)

// An axis is a range of values, with what is written along it.
type axis struct {
	title  string
	lo, hi float64
	ticks  []tick
}

type tick struct {
	at    float64
	label string
}

// extent returns the least and greatest finite values; lo > hi if there are none.
func extent(values []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v < lo && numeric.Finite(v) {
			lo = v
		}
		if v > hi && numeric.Finite(v) {
			hi = v
		}
	}
	return lo, hi
}

// axisOver returns an axis that holds, with a margin, the finite values and
// any others given.
func axisOver(title string, values []float64, others ...float64) axis {
	lo, hi := extent(values)
	if lo > hi {
		return axis{title: title, hi: 1}
	}
	lo, hi = extent(append(others, lo, hi))
	margin := hi/20 - lo/20
	if size := max(-lo, hi); size < 1e-320 {
		margin = 1
	} else if hi-lo <= max(1e-15*size, 1e-321) { // constant but for rounding
		margin = size / 10
	}
	return newAxis(title, max(lo-margin, -math.MaxFloat64), min(hi+margin, math.MaxFloat64))
}

// newAxis returns the axis from lo to hi, with ticks at round numbers. Where
// their labels would share many digits, it moves those digits to the title.
func newAxis(title string, lo, hi float64) axis {
	a := axis{title: title, lo: lo, hi: hi}
	digit, exp := roundStep(hi/7 - lo/7)
	step, origin := decimal(digit, exp), 0.0
	if max(-lo, hi)/step > 1e5 {
		origin = decimal(int64(math.Round((lo/2+hi/2)/decimal(1, exp+2))), exp+2)
		sign := " − "
		if origin < 0 {
			sign = " + "
		}
		a.title += sign + shortest(math.Abs(origin))
	}
	positional := exp >= -5 && max(origin-lo, hi-origin) < 1e7
	for k := math.Ceil((lo - origin) / step); k <= (hi-origin)/step; k++ {
		v := decimal(int64(k)*digit, exp)
		label := scientific(v)
		if positional {
			label = strconv.FormatFloat(v, 'f', max(-exp, 0), 64)
		}
		a.ticks = append(a.ticks, tick{origin + v, label})
	}
	return a
}

// rankAxis returns an axis for the common logarithms of the ranks 1 to n.
func rankAxis(n int) axis {
	a := axis{title: "Rank (log scale)", lo: -0.05, hi: math.Log10(float64(n)) + 0.05}
	for power := 1; power <= n; power *= 10 {
		for _, rank := range []int{power, 2 * power, 5 * power} {
			if rank <= n && (rank == power || n < 50000) {
				a.ticks = append(a.ticks, tick{math.Log10(float64(rank)), grouped(rank)})
			}
		}
	}
	return a
}

// fraction returns how far along the axis v lies, from 0 to 1.
func (a *axis) fraction(v float64) float64 {
	return (v/2 - a.lo/2) / (a.hi/2 - a.lo/2) // halves cannot overflow
}

// roundStep returns the least 1, 2 or 5 times a power of ten that is not below v.
func roundStep(v float64) (digit int64, exp int) {
	fraction, exp2 := math.Frexp(v) // math.Log10 is wrong for subnormals on some processors
	for exp = int(math.Floor(math.Log10(fraction) + float64(exp2)*math.Log10(2))); ; exp++ {
		for _, digit := range []int64{1, 2, 5} {
			if decimal(digit, exp) >= v {
				return digit, exp
			}
		}
	}
}

// decimal returns digits × 10^exp correctly rounded, so that it prints short.
func decimal(digits int64, exp int) float64 {
	v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, exp), 64) // overflow gives ±Inf
	return v
}

var tidyExponent = strings.NewReplacer("e+00", "", "e+0", "e", "e+", "e", "e-0", "e-")

func scientific(v float64) string { return tidyExponent.Replace(strconv.FormatFloat(v, 'e', -1, 64)) }

// shortest writes v exactly, in the shorter of the two notations.
func shortest(v float64) string {
	if s := strconv.FormatFloat(v, 'f', -1, 64); len(s) <= len(scientific(v))+1 {
		return s
	}
	return scientific(v)
}
