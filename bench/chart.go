package main

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// chart draws the time of each peer as a multiple of lsq.Solve's, on one thread.
func chart(rows []row, path string) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.name != "solve" || r.correlation != 0 || r.threads != 1 })
	p := plot.New()
	p.Title.Text = "How many times as fast lsq.Solve is, on one thread (rows × columns)"
	p.Legend.Top = true
	const width = 26
	for k, series := range []struct {
		kind, label string
		color       color.Color
	}{
		{others, "as the fastest LAPACK QR route", color.RGBA{0x00, 0x72, 0xb2, 0xff}},
		{normal, "as NumPy's normal equations", color.RGBA{0xe6, 0x9f, 0x00, 0xff}},
	} {
		ratios := make(plotter.Values, len(rows))
		for i, r := range rows {
			if name, seconds := r.fastest(series.kind); name != "" {
				ratios[i] = seconds / r.slower()
			}
		}
		bars := must(plotter.NewBarChart(ratios, width))
		bars.Color, bars.LineStyle.Width, bars.Offset = series.color, 0, width*(vg.Length(k)-0.5)
		p.Add(bars)
		p.Legend.Add(series.label, bars)
	}
	level := plotter.NewFunction(func(float64) float64 { return 1 })
	level.Dashes = []vg.Length{4, 3}
	p.Add(level)
	var labels []string
	for _, r := range rows {
		labels = append(labels, r.shape.String())
	}
	p.NominalX(labels...)
	p.X.Min, p.X.Max, p.Y.Max = -0.5, float64(len(rows))-0.5, p.Y.Max*1.1
	check(p.Save(720, 300, path))
}
