package main

import (
	"fmt"
	"slices"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/settings"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

var covariances = map[string]stats.CovarianceType{"HC0": stats.HC0, "HC1": stats.HC1, "HC2": stats.HC2, "HC3": stats.HC3}

// design returns the predictors of a table.
func design(data *table.Table) *mat.Dense { return mat.NewDense(data.Rows, len(data.Names), data.X) }

// options returns what the library must know of the data and the model, and some more.
func (j *job) options(data *table.Table, more ...stats.Option) []stats.Option {
	opts := append(more, stats.Names(data.Names...), stats.Response(j.spec.Response), hints(data))
	for _, g := range data.Groups {
		opts = append(opts, stats.Group(g.Name, g.Columns...))
	}
	if data.Groups == nil && len(data.Names) > 0 && !j.spec.Screen { // with any group, a fit tests every term
		opts = append(opts, stats.Group(data.Names[0], 0))
	}
	if data.Weights != nil {
		opts = append(opts, stats.Weights(data.Weights))
	}
	if j.spec.NoIntercept {
		opts = append(opts, stats.NoIntercept())
	}
	switch {
	case data.Clusters != nil:
		opts = append(opts, stats.Covariance(stats.Cluster(data.Clusters)))
	case j.lags >= 0:
		opts = append(opts, stats.Covariance(stats.NeweyWest(j.lags)))
	case j.covariance != "":
		opts = append(opts, stats.Covariance(covariances[j.covariance]))
	}
	return opts
}

// hints tells the library what only the reader knows of the rows.
func hints(data *table.Table) stats.Option {
	return stats.Option(settings.Hint(func(h *settings.Hints) {
		h.Needs, h.Categories = data.Needs, data.Categories
		h.NamesGaps = true
		if slices.ContainsFunc(data.Low, func(v float64) bool { return v != 0 }) {
			h.Low = mat.NewDense(data.Rows, len(data.Names), data.Low)
		}
		h.ClusterName = func(row int) string { return fmt.Sprintf("cluster %q", data.ClusterNames[data.Clusters[row]]) }
		h.RowName = func(row int) string {
			if label := data.Label(row); label != "" {
				return fmt.Sprintf("%q (line %d)", label, data.Line(row))
			}
			return fmt.Sprint("line ", data.Line(row))
		}
	}))
}
