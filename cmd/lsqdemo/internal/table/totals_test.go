package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A sheet is rows of numbers, the last of which is the response.
type sheet [][]float64

func randomSheet(rng *rand.Rand, rows, columns int, draw func(rng *rand.Rand, row []float64) float64) (s sheet) {
	for range rows {
		var row []float64
		for range columns {
			row = append(row, draw(rng, row))
		}
		s = append(s, row)
	}
	return s
}

// summary returns a row with the sum (s) or mean (m) of each column, a gap (-) or a year (y).
func (s sheet) summary(how string) sheet {
	row := make([]float64, len(how))
	for j := range row {
		for _, r := range s {
			row[j] += r[j]
		}
		row[j] = map[byte]float64{'s': row[j], 'm': row[j] / float64(len(s)), '-': math.NaN(), 'y': 2024}[how[j]]
	}
	return sheet{row}
}

func (s sheet) read(decimals, blockSize int, spec Spec) error {
	var text strings.Builder
	for j := range s[0][1:] {
		fmt.Fprintf(&text, "x%d,", j)
	}
	text.WriteString("y")
	for _, row := range s {
		for j, v := range row {
			fmt.Fprintf(&text, "%c%.*f", "\n,"[min(j, 1)], decimals, v)
		}
	}
	r := newReader(file(text.String()), spec)
	r.blockSize = blockSize
	_, err := r.read()
	return err
}

func amounts(rng *rand.Rand, _ []float64) float64 { return 50 * math.Exp(rng.NormFloat64()/2) }

func TestTotalsAreFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{6, 30, 1500} {
		a, b := randomSheet(rng, n, 3, amounts), randomSheet(rng, n, 3, amounts)
		all := slices.Concat(a, b)
		signed := randomSheet(rng, n, 3, func(rng *rand.Rand, _ []float64) float64 { return 100 * rng.NormFloat64() })
		for name, c := range map[string]struct {
			rows  sheet
			index int
		}{
			"at the bottom":    {slices.Concat(all, all.summary("sss")), 2 * n},
			"at the top":       {slices.Concat(all.summary("sss"), all), 0},
			"in the middle":    {slices.Concat(a, all.summary("sss"), b), n},
			"means of x":       {slices.Concat(all, all.summary("mms")), 2 * n},
			"mean of y":        {slices.Concat(all, all.summary("ssm")), 2 * n},
			"means alone":      {slices.Concat(all, all.summary("mmm")), 2 * n},
			"a year and a gap": {slices.Concat(all, all.summary("y-s")), 2 * n},
			"above the means":  {slices.Concat(all, all.summary("sss"), all.summary("mmm")), 2 * n},
			"of both signs":    {slices.Concat(signed, signed.summary("sss")), n},
			"subtotals below":  {slices.Concat(a, a.summary("sss"), b, b.summary("sss")), n},
			"subtotals above":  {slices.Concat(a.summary("sss"), a, b.summary("sss"), b), 0},
			"a lone subtotal":  {slices.Concat(a[:5], b[:6], b[:6].summary("sss"), a[5:]), 11},
		} {
			for _, blockSize := range []int{500, 1 << 20} {
				if name == "subtotals above" && n > 1000 { // the end of the first run is not kept
					c.index = n + 1
				}
				if err := c.rows.read(2, blockSize, justY); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("line %d: the row holds", c.index+2)) {
					t.Errorf("%s, with %d rows: %v", name, n, err)
				}
			}
			if err := c.rows.read(2, 500, Spec{Response: "y", KeepTotals: true}); err != nil {
				t.Error(err)
			}
		}
	}
	for _, text := range []string{
		"shop,x,y\na,3,100\nb,5,140\nc,2,90\nd,4,120\ne,6,200\nRazem,20,650\n",
		"day,x,y\n2024-01-01,1.5,10.25\n2024-01-02,2.7,31.5\n2024-01-03,4.1,12.1\n合計,8.3,53.85\n",
		"x,shop,y\n$1.50,a,10.5 kg\n$2.25,b,NA\n$4.10,c,12.1 kg\n$3.00,d,31.7 kg\n$10.85,Σύνολο,54.3 kg\nSource: the office\n",
	} {
		_, err := Read(file(text), justY)
		wantError(t, err, "-keep-totals")
	}
}

func TestShortSubtotalsAreFoundTogether(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	whole := func(rng *rand.Rand, _ []float64) float64 { return float64(30 + rng.IntN(270)) }
	for _, how := range []string{"ms", "mms", "ys"} {
		for size := 2; size <= 4; size++ {
			var above, below sheet
			for range 5 {
				group := randomSheet(rng, size, len(how), whole)
				above, below = slices.Concat(above, group.summary(how), group), slices.Concat(below, group, group.summary(how))
			}
			wantError(t, above.read(2, 500, justY), "line 2: the row holds")
			wantError(t, below.read(2, 500, justY), fmt.Sprintf("line %d: the row holds", size+2))
		}
	}
}

func TestOrdinaryRowsAreNoTotals(t *testing.T) {
	series := func(values ...float64) (s sheet) {
		for i, v := range values {
			s = append(s, []float64{float64(i), v})
		}
		return s
	}
	fibonacci, doubling := []float64{1, 1}, []float64{0.37, 0.37}
	for i := range 40 {
		fibonacci, doubling = append(fibonacci, fibonacci[i]+fibonacci[i+1]), append(doubling, 2*doubling[i+1])
	}
	for name, s := range map[string]sheet{
		"Fibonacci":       series(fibonacci...),
		"doubling":        series(doubling...),
		"zeros":           series(0, 0, 0, 12.34, 0, 0, 12.34),
		"calibration":     {{5, 61.72}, {10, 123.45}, {15, 185.19}, {20, 246.91}, {50, 617.27}},
		"a check at last": {{10, 123.45}, {20, 246.93}, {40, 493.81}, {50, 617.29}, {30, 370.37}},
		"merely large":    {{73, 441}, {70, 427}, {48, 194}, {12, 95}, {55, 310}, {31, 188}, {86, 460}, {20, 131}, {410, 2248}},
		"replicates":      slices.Repeat(sheet{{1, 101}, {9, 903}, {10, 1004}}, 8),
		"a centre point":  {{-1, -1, 40.1}, {1, -1, 45.3}, {-1, 1, 42.2}, {1, 1, 48.4}, {0, 0, 44}},
	} {
		for range 2 {
			if err := s.read(2, 1<<20, justY); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			slices.Reverse(s)
		}
	}

	// About one such file in 4,000 has a total by chance; these have none.
	files := 150
	if testing.Short() {
		files = 5
	}
	for name, draw := range map[string]func(*rand.Rand, []float64) float64{
		"amounts": amounts,
		"normal":  func(rng *rand.Rand, _ []float64) float64 { return 10 * rng.NormFloat64() },
		"counts":  func(rng *rand.Rand, _ []float64) float64 { return math.Floor(2 * rng.ExpFloat64()) },
		"skewed":  func(rng *rand.Rand, _ []float64) float64 { return math.Exp(2 * rng.NormFloat64()) },
		"proportional": func(rng *rand.Rand, row []float64) float64 {
			if row == nil {
				return math.Ceil(math.Exp(1 + rng.NormFloat64()))
			}
			return 12.345 * row[len(row)-1]
		},
		"skewed alike": func(rng *rand.Rand, row []float64) float64 {
			if row == nil {
				return math.Exp(2 + rng.NormFloat64())
			}
			return row[0] * (3 + rng.NormFloat64()/3)
		},
	} {
		rng := rand.New(rand.NewPCG(3, 4))
		for range files {
			rows, columns, decimals := 4<<rng.IntN(7), 1+rng.IntN(6), rng.IntN(3)
			if err := randomSheet(rng, rows, columns, draw).read(decimals, 1<<14, justY); err != nil {
				t.Errorf("%s, %d by %d with %d decimals: %v", name, rows, columns, decimals, err)
			}
		}
	}
}
