package plot

import (
	"io"
	"math"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/internal/dist"
)

const labelledRows = 3 // in each panel

// A Fit holds what [Diagnostics] draws. Its slices have one value for each
// row, NaN where the row was left out or the value is undefined.
type Fit struct {
	Fitted       []float64
	Residuals    []float64
	Standardized []float64 // internally studentized residuals
	Leverage     []float64
	Rank         int                  // the number of estimated coefficients
	Label        func(row int) string // names an index of the slices
}

// Diagnostics draws four panels: residuals against fitted values, normal Q-Q,
// scale-location, and standardized residuals against leverage with contours of
// Cook's distance. Each names its most extreme rows.
func Diagnostics(w io.Writer, title string, f Fit) error {
	var p page
	fitted := axisOver("Fitted value", f.Fitted)
	standardized := axisOver("Standardized residual", f.Standardized)
	frame := func(column, row float64) box { return box{92 + 486*column, 75 + 375*row, 390, 290} }
	f.residuals(&p, frame(0, 0), fitted)
	f.normalQQ(&p, frame(1, 0), standardized)
	f.scaleLocation(&p, frame(0, 1), fitted)
	f.influence(&p, frame(1, 1), standardized)
	if !p.binned {
		return p.write(w, title, 795)
	}
	p.densityKey(805)
	return p.write(w, title, 825)
}

func (f Fit) residuals(on *page, b box, fitted axis) {
	p := on.panel(b, "Residuals against fitted values", fitted, axisOver("Residual", f.Residuals, 0))
	p.scatter(f.Fitted, f.Residuals)
	p.guide(0, 0)
	// Without standardized residuals the fit is perfect, and the extremes are rounding.
	if slices.ContainsFunc(f.Standardized, numeric.Finite) {
		f.labelExtremes(p, f.Fitted, f.Residuals, f.Residuals)
	}
}

func (f Fit) normalQQ(on *page, b box, standardized axis) {
	sorted := slices.DeleteFunc(slices.Clone(f.Standardized), func(v float64) bool { return !numeric.Finite(v) })
	slices.Sort(sorted)
	scores := normalScores(len(sorted))
	p := on.panel(b, "Normal Q-Q", axisOver("Normal quantile", scores), standardized)
	p.scatter(scores, sorted)
	if len(sorted) > 1 {
		q1, q3 := quantile(sorted, 0.25), quantile(sorted, 0.75)
		p.guide((q1+q3)/2, (q3-q1)/(2*dist.NormalQuantile(0.25)))
	}
	low, high := 0, len(sorted)-1
	for _, row := range extremes(f.Standardized) {
		if r := f.Standardized[row]; r < 0 {
			p.label(scores[low], r, f.Label(row))
			low++
		} else {
			p.label(scores[high], r, f.Label(row))
			high--
		}
	}
}

func (f Fit) scaleLocation(on *page, b box, fitted axis) {
	roots := make([]float64, len(f.Standardized))
	for i, r := range f.Standardized {
		roots[i] = math.Sqrt(math.Abs(r))
	}
	p := on.panel(b, "Scale-location", fitted, axisOver("√|Standardized residual|", roots, 0))
	p.scatter(f.Fitted, roots)
	f.labelExtremes(p, f.Fitted, roots, roots)
}

func (f Fit) influence(on *page, b box, standardized axis) {
	p := on.panel(b, "Residuals against leverage", axisOver("Leverage", f.Leverage, 0), standardized)
	p.scatter(f.Leverage, f.Standardized)
	if !slices.ContainsFunc(f.Standardized, numeric.Finite) {
		return
	}
	p.guide(0, 0)
	if p.cookContour(0.5, f.Rank, warning) {
		p.key(p.right()-152, warning, "Cook's D 0.5")
	}
	if p.cookContour(1, f.Rank, danger) {
		p.key(p.right()-35, danger, "1")
	}
	cook := make([]float64, len(f.Leverage)) // times the rank
	for i, h := range f.Leverage {
		cook[i] = f.Standardized[i] * f.Standardized[i] * h / (1 - h)
	}
	f.labelExtremes(p, f.Leverage, f.Standardized, cook)
}

// cookContour draws where Cook's distance r²h / (rank·(1−h)) has the given
// value, and reports whether that is in view.
func (p *panel) cookContour(distance float64, rank int, stroke string) (inView bool) {
	const points = 200
	d, end := distance*float64(rank), min(p.x.hi, 1)
	for _, edge := range []float64{min(p.y.lo, 0), max(p.y.hi, 0)} {
		if start := d / (d + edge*edge); d > 0 && start < end {
			inView = true
			p.curve(stroke, points+1, func(i int) (h, r float64) {
				h = end - (end-start)*float64(i)/points
				return h, math.Copysign(math.Sqrt(d*(1-h)/h), edge)
			})
		}
	}
	return inView
}

func (f Fit) labelExtremes(p *panel, xs, ys, by []float64) {
	for _, row := range extremes(by) {
		p.label(xs[row], ys[row], f.Label(row))
	}
}

// extremes returns the rows of the few finite values farthest from zero, the
// farthest first.
func extremes(values []float64) []int {
	var rows []int
	least := 0.0
	for i, v := range values {
		v = math.Abs(v)
		if v <= least || !numeric.Finite(v) {
			continue
		}
		at := len(rows)
		for at > 0 && math.Abs(values[rows[at-1]]) < v {
			at--
		}
		rows = slices.Insert(rows, at, i)
		if len(rows) >= labelledRows {
			rows = rows[:labelledRows]
			least = math.Abs(values[rows[labelledRows-1]])
		}
	}
	return rows
}

// normalScores returns the normal quantiles of n ordered values, at the
// plotting positions of R's ppoints. Neighbours whose probabilities are within
// 0.1% share one, which moves none by as much as a tenth of a pixel.
func normalScores(n int) []float64 {
	offset := 0.5
	if n <= 10 {
		offset = 0.375
	}
	scores := make([]float64, n)
	var z float64
	for i, next := 0, 0; i < n/2; i++ {
		if i == next {
			z = dist.NormalQuantile((float64(i+1) - offset) / (float64(n+1) - 2*offset))
			next += 1 + i/1000
		}
		scores[i], scores[n-1-i] = -z, z
	}
	return scores
}

// quantile interpolates among two or more sorted values, for 0 ≤ p < 1.
func quantile(sorted []float64, p float64) float64 {
	whole, part := math.Modf(p * float64(len(sorted)-1))
	i := int(whole)
	return sorted[i] + part*(sorted[i+1]-sorted[i])
}
