package table

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// A form is the way in which a plain number is written.
type form uint8

const (
	text             form = iota // no plain number
	integer                      // 12, 1e3
	padded                       // 012
	point                        // 1.5
	comma                        // 1,5
	pointOrThousands             // 1.234
	commaOrThousands             // 1,234
	infinite                     // 1e999
)

// A formSet has a bit for each form.
type formSet uint8

func (s formSet) has(f form) bool { return s>>(f&7)&1 != 0 }

// plainNumber returns the value and form of a cell that is a number and no more.
func plainNumber(s string) (float64, form) {
	if v, f, end := scanNumber(s, 0, ','); end == len(s) {
		return v, f
	}
	return 0, text
}

// scanNumber reads the decimal number that starts at s[start], and returns it
// correctly rounded, with its end. The form is text if there is no number.
// The decimal mark is a point or otherMark.
func scanNumber(s string, start int, otherMark byte) (v float64, f form, end int) {
	if start == len(s) {
		return 0, text, start
	}
	// Signs are as good as random, so they take no branch.
	minus := oneIf(s[start] == '-')
	first := start + minus + oneIf(s[start] == '+')

	var digits uint64
	i := first
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		digits = digits*10 + uint64(s[i]-'0')
	}
	whole, decimals := i-first, 0
	f = integer
	if i < len(s) && (s[i] == '.' || s[i] == otherMark) {
		f = point
		if s[i] == ',' {
			f = comma
		}
		mark := i
		digits, i = appendDigits(digits, s, i+1)
		decimals = i - mark - 1
		if decimals == 3 && 1 <= whole && whole <= 3 && s[first] != '0' && !(i < len(s) && s[i]|0x20 == 'e') {
			f += pointOrThousands - point
		}
	} else if whole > 1 && s[first] == '0' {
		f = padded
	}
	if whole+decimals == 0 {
		return 0, text, start
	}
	fits := whole+decimals <= 19 || len(strings.TrimLeft(s[first:i], "0.,")) <= 19 // in a uint64, less any leading zeros
	exp := -decimals
	if i < len(s) && s[i]|0x20 == 'e' {
		var e int
		e, i = scanExponent(s, i)
		exp += e
		fits = fits && -maxExponent < e && e < maxExponent
	}

	switch {
	case digits < 1<<53 && fits && uint(-exp) < uint(len(powersOf10)):
		v = float64(int64(digits)) / powersOf10[-exp] // both are exact, so only the quotient is rounded
	case digits != 0 && fits && uint(-exp) < uint(len(powersOf5)):
		v = divideByPowerOf10(digits, -exp)
	default:
		// The syntax is known to be right, and a range error comes with ±Inf.
		v, _ = strconv.ParseFloat(strings.Replace(s[first:i], ",", ".", 1), 64)
		if math.IsInf(v, 0) {
			f = infinite
		}
	}
	return math.Float64frombits(math.Float64bits(v) | uint64(minus)<<63), f, i
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// appendDigits appends the digits at s[i:] to n, which may overflow, and
// returns their end. It takes up to eight at a time.
func appendDigits(n uint64, s string, i int) (uint64, int) {
	const ones = 0x0101010101010101
	for i+8 <= len(s) {
		b := s[i : i+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		w ^= '0' * ones
		k := bits.TrailingZeros64((w|(w+(0x80-10)*ones))&(0x80*ones)) / 8 // the first byte above 9
		w <<= uint(64 - 8*k)
		// Join neighbours: digits into pairs, pairs into fours, fours into one number.
		w = (w * (10<<8 + 1)) >> 8 & 0x00ff00ff00ff00ff
		w = (w * (100<<16 + 1)) >> 16 & 0x0000ffff0000ffff
		w = (w * (10000<<32 + 1)) >> 32
		n = n*(powersOf5[k]<<uint(k)) + w
		i += k
		if k < 8 {
			return n, i
		}
	}
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		n = n*10 + uint64(s[i]-'0')
	}
	return n, i
}

const maxExponent = 9999

// scanExponent reads the exponent whose letter is s[at], up to ±maxExponent.
// Without digits there is none, and the number ends at the letter.
func scanExponent(s string, at int) (exp, end int) {
	i, sign := at+1, 1
	if i < len(s) && (s[i] == '-' || s[i] == '+') {
		sign -= 2 * oneIf(s[i] == '-')
		i++
	}
	for end = at; i < len(s) && s[i]-'0' <= 9; i++ {
		exp = min(exp*10+int(s[i]-'0'), maxExponent)
		end = i + 1
	}
	return sign * exp, end
}

// divideByPowerOf10 returns n/10^k, correctly rounded, as n/5^k/2^k. The
// integer quotient has 62 or 63 bits, and its lowest one records a remainder,
// so the conversion to float64 rounds as it would the exact quotient.
func divideByPowerOf10(n uint64, k int) float64 {
	d := powersOf5[k]
	nShift, dShift := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	n <<= uint(nShift)
	q, r := bits.Div64(n>>2, n<<62, d<<uint(dShift))
	q |= uint64(oneIf(r != 0))
	scale := math.Float64frombits(uint64(1023+dShift-nShift-62-k) << 52)
	return float64(int64(q)) * scale
}

// The powers that a float64 and a uint64 hold exactly.
var (
	powersOf10 = [23]float64(powers(10.0, 23))
	powersOf5  = [28]uint64(powers(uint64(5), 28))
)

func powers[T float64 | uint64](base T, n int) []T {
	p := []T{1}
	for len(p) < n {
		p = append(p, base*p[len(p)-1])
	}
	return p
}
