package main

import (
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/numeric"
	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/stats"
)

// leverage returns x'(X'WX)⁻¹x for a predicted row, which grows with the square
// of its distance from the fitted rows. Robust errors give a like measure.
func leverage(fit *stats.Fit, p stats.Prediction) float64 {
	ratio := p.StdErr / fit.Sigma
	return ratio * ratio
}

// maxLeverage returns the largest of the fitted rows. That is 0 for a stream, which leaves no rows.
func maxLeverage(fit *stats.Fit, data *table.Table) (largest float64) {
	const step = 1 << 14
	for first := 0; first < data.Rows; first += step {
		part := design(data).Slice(first, min(first+step, data.Rows), 0, len(data.Names))
		predictions, _ := fit.PredictIntervals(part, summaryLevel) // the fit has accepted these rows
		for i, p := range predictions {
			fitted := numeric.Finite(fit.Residuals[first+i]) && (data.Weights == nil || data.Weights[first+i] > 0)
			if h := leverage(fit, p); fitted && numeric.Finite(h) {
				largest = max(largest, h)
			}
		}
	}
	return largest
}

// farOutside reports whether a row of some weight, which may be NaN, has thrice
// the leverage of any that was fitted. If that is not on record, no fitted row
// passes 1, and few come near ten times the mean unless a category has rare levels.
func (m *model) farOutside(p stats.Prediction, weight float64) bool {
	h := leverage(m.Fit, p)
	if m.MaxLeverage > 0 {
		return h > 3*m.MaxLeverage
	}
	if m.Fit.Weighted {
		h *= weight
	}
	return h > 1 || h > float64(10*m.Fit.Rank+30)/float64(m.Fit.N) &&
		!slices.ContainsFunc(m.Columns, func(c table.Column) bool { return c.Kind == table.Category })
}
