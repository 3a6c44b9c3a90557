package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/pairwise"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/mat"
)

// A CorrelationMatrix tells how closely each column of x follows each other.
type CorrelationMatrix struct {
	Names []string
	R     *mat.Dense // Pearson's r; NaN if a pair has fewer than two rows, or a column is constant on them
	N     *mat.Dense // the rows on which both columns are present
	Notes []string
}

// A Correlation is that of columns I < J of x, counted from 0, over N rows.
type Correlation struct {
	I, J int
	R    float64
	N    int64
}

// Correlations correlates every two columns of x, over the rows where neither is
// NaN, as R's cor(x, use = "pairwise") does. It takes [Names] and [Threads], and up to
// 25,000 columns.
func Correlations(x *mat.Dense, opts ...Option) (*CorrelationMatrix, error) {
	c, err := newCall("Correlations", opts, option.Names|option.Threads)
	if err != nil {
		return nil, err
	}
	_, cols := x.Dims()
	if err := c.nameColumns(cols); err != nil {
		return nil, err
	}
	r, n, err := pairwise.Correlate(x, c.Threads)
	if err != nil {
		return nil, c.named(err)
	}
	m := &CorrelationMatrix{Names: slices.Clone(c.Names), R: r, N: n}
	m.explain()
	return m, nil
}

func (m *CorrelationMatrix) explain() {
	var flat, pairs []string
	undefined := 0
	r, stride, _ := m.R.Raw()
	for i, name := range m.Names {
		if math.IsNaN(r[i*stride+i]) {
			flat = append(flat, strconv.Quote(name))
			continue
		}
		for j := i + 1; j < len(m.Names); j++ {
			if math.IsNaN(r[i*stride+j]) && !math.IsNaN(r[j*stride+j]) {
				undefined++
				if undefined <= mostListed {
					pairs = append(pairs, fmt.Sprintf("%q with %q", name, m.Names[j]))
				}
			}
		}
	}
	if flat != nil {
		m.Notes = append(m.Notes, "Constant or empty, and so without correlations: "+shortList(flat)+".")
	}
	if pairs != nil {
		m.Notes = append(m.Notes, "Too few rows in common, or no variation on them: "+andMore(pairs, undefined)+".")
	}
}

// Strongest returns the first n pairs by falling |R|, or all if n is negative. Ties
// go to the pair with more rows, and then to the earlier columns. It leaves out those
// without an R, and those of two rows, whose R can only be ±1.
func (m *CorrelationMatrix) Strongest(n int) []Correlation {
	if n < 0 {
		n = math.MaxInt
	}
	var pairs []Correlation
	weakest := 0.0 // that may still be among them
	trim := func() {
		slices.SortFunc(pairs, func(a, b Correlation) int {
			return cmp.Or(cmp.Compare(math.Abs(b.R), math.Abs(a.R)), cmp.Compare(b.N, a.N), a.I-b.I, a.J-b.J)
		})
		if len(pairs) > n {
			pairs, weakest = pairs[:n], math.Abs(pairs[n].R)
		}
	}
	for i := range m.Names {
		for j := i + 1; j < len(m.Names); j++ {
			if r := m.R.At(i, j); math.Abs(r) >= weakest && m.N.At(i, j) > 2 {
				pairs = append(pairs, Correlation{i, j, r, int64(m.N.At(i, j))})
			}
		}
		if len(pairs)/2 > n {
			trim()
		}
	}
	trim()
	return pairs
}

// Table returns a table of the [CorrelationMatrix.Strongest] n pairs, followed by the notes.
func (m *CorrelationMatrix) Table(n int) string {
	var rows [][]string
	for _, p := range m.Strongest(n) {
		rows = append(rows, []string{m.Names[p.I], m.Names[p.J], fmt.Sprint(p.N), fixed(p.R, 4)})
	}
	return fmt.Sprintf("Strongest correlations among %s\n\n%s%s",
		plain.Count(len(m.Names), "column"), plain.Table([]string{"column", "with", "n", "r"}, rows), formatNotes(m.Notes))
}

// Summary returns the whole matrix with its counts and notes, or for more than 12
// columns the [CorrelationMatrix.Table] of 30 pairs.
func (m *CorrelationMatrix) Summary() string {
	if len(m.Names) == 0 || len(m.Names) > 12 {
		return m.Table(30)
	}
	title, counts := "on "+plain.Count(int64(m.N.At(0, 0)), "row"), ""
	if n, _, _ := m.N.Clone().Raw(); slices.Min(n) < slices.Max(n) {
		title, counts = "each pair on its own rows", "\n"+m.square("n", m.N, 0)
	}
	return fmt.Sprintf("Correlations of %s, %s\n\n%s%s%s", plain.Count(len(m.Names), "column"), title, m.square("r", m.R, 4), counts, formatNotes(m.Notes))
}

// String returns the [CorrelationMatrix.Summary].
func (m *CorrelationMatrix) String() string { return m.Summary() }

// square prints a figure of each pair, to so many places.
func (m *CorrelationMatrix) square(corner string, figures *mat.Dense, places int) string {
	rows := make([][]string, len(m.Names))
	for i, name := range m.Names {
		rows[i] = []string{name}
		for _, v := range figures.Row(i) {
			rows[i] = append(rows[i], fixed(v, places))
		}
	}
	return plain.Table(append([]string{corner}, m.Names...), rows)
}
