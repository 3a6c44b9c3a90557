package stats

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/internal/plain"
)

// The least widths of the table, and of what it has beside a name.
const (
	usualWidth     = 78
	besideResponse = 56
	besideCoef     = 69 // 12 of them for the coefficient, in the column of the names
)

// Summary returns the table that statsmodels prints, less its date and time,
// followed by any [Fit.Terms] and the notes. Long names widen it.
func (f *Fit) Summary() string {
	response := plain.Text(f.Response)
	width := max(usualWidth, plain.Width(response)+besideResponse)
	for _, name := range f.Names {
		width = max(width, plain.Width(plain.Text(name))+besideCoef)
	}
	model, r2 := "OLS", "R-squared:"
	if f.Weighted {
		model = "WLS"
	}
	if !f.HasConstant {
		r2 = "R-squared (uncentered):"
	}
	p := page{width: width}
	title := model + " Regression Results"
	p.pad("", title, (width+len(title))/2)
	p.WriteByte('\n')
	p.rule("=")
	p.pairs("Dep. Variable:", response, r2, fixed(f.R2, 3))
	p.pairs("Model:", model, "Adj. "+r2, fixed(f.AdjR2, 3))
	p.pairs("Method:", "Least Squares", "F-statistic:", significant(f.F, 4))
	p.pairs("No. Observations:", fmt.Sprint(f.N), "Prob (F-statistic):", significant(f.FP, 3))
	p.pairs("Df Residuals:", fmt.Sprint(f.DFResid), "Log-Likelihood:", significant(f.LogLik, 5))
	p.pairs("Df Model:", fmt.Sprint(f.DFModel), "AIC:", significant(f.AIC, 4))
	p.pairs("Covariance Type:", f.CovType, "BIC:", significant(f.BIC, 4))
	p.rule("=")
	p.row("", "coef", "std err", "t", "P>|t|", "[0.025", "0.975]")
	p.rule("-")
	lower, upper, _ := f.ConfInt(0.95) // a valid level
	for j, name := range f.Names {
		name = plain.Text(name)
		if f.Aliased[j] {
			p.row(name, "aliased")
			continue
		}
		p.row(name, estimate(f.Coef[j], 4), estimate(f.StdErr[j], 3), statistic(f.T[j]), fixed(f.P[j], 3), estimate(lower[j], 3), estimate(upper[j], 3))
	}
	p.rule("=")
	p.pairs("Omnibus:", fixed(f.Omnibus, 3), "Durbin-Watson:", fixed(f.DurbinWatson, 3))
	p.pairs("Prob(Omnibus):", fixed(f.OmnibusP, 3), "Jarque-Bera (JB):", fixed(f.JarqueBera, 3))
	p.pairs("Skew:", fixed(f.Skew, 3), "Prob(JB):", significant(f.JarqueBeraP, 3))
	p.pairs("Kurtosis:", fixed(f.Kurtosis, 3), "Cond. No.", significant(f.ConditionNumber, 3))
	p.rule("=")
	return p.String() + f.termTable() + formatNotes(f.Notes)
}

// String returns the [Fit.Summary].
func (f *Fit) String() string { return f.Summary() }

// formatNotes numbers the notes and wraps them, after a blank line.
func formatNotes(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\nNotes:\n")
	for i, note := range notes {
		used, _ := fmt.Fprintf(&text, "[%d]", i+1)
		for word := range strings.SplitSeq(plain.Text(note), " ") {
			used += 1 + plain.Width(word)
			if used > 78 {
				text.WriteString("\n   ")
				used = 4 + plain.Width(word)
			}
			text.WriteString(" " + word)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// A page lays out lines of one width.
type page struct {
	strings.Builder
	width int
}

func (p *page) rule(mark string) { p.WriteString(strings.Repeat(mark, p.width) + "\n") }

// pad writes left and right at the two ends of a field.
func (p *page) pad(left, right string, width int) {
	p.WriteString(left)
	p.WriteString(strings.Repeat(" ", max(width-plain.Width(left)-plain.Width(right), 0)))
	p.WriteString(right)
}

// pairs writes a line of two labelled values.
func (p *page) pairs(label1, value1, label2, value2 string) {
	const right = 38
	p.pad(label1, value1, p.width-right-3)
	p.WriteString("   ")
	p.pad(label2, value2, right)
	p.WriteByte('\n')
}

// row writes a line of the table of coefficients.
func (p *page) row(name string, cells ...string) {
	widths := [...]int{p.width - besideCoef + 12, 11, 11, 11, 12, 12}
	for i, cell := range cells {
		p.pad(name, cell, widths[i])
		name = ""
	}
	p.WriteByte('\n')
}

// fixed formats x to so many decimal places, unless it is huge.
func fixed(x float64, places int) string {
	if math.Abs(x) >= 1e12 {
		return significant(x, places+1)
	}
	return strconv.FormatFloat(x, 'f', places, 64)
}

// significant formats x to so many digits, zeros included.
func significant(x float64, digits int) string { return fmt.Sprintf("%#.*g", digits, x) }

// estimate formats x to so many places, or to so many digits if it is large or the
// places would show fewer than three.
func estimate(x float64, places int) string {
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size >= 1e4 || size < math.Pow10(2-places):
		return significant(x, places)
	}
	return fixed(x, places)
}

// statistic formats a t.
func statistic(t float64) string {
	if math.Abs(t) >= 1e4 {
		return significant(t, 3)
	}
	return fixed(t, 3)
}
