package main

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// writeRows writes the CSV of -rows. A row that is no observation has no figures.
func writeRows(w io.Writer, data *table.Table, d *stats.Diagnostics) error {
	_, err := io.WriteString(w, "line,label,fitted,residual,studentized,leverage,cook\n")
	var text []byte
	for i := 0; i < data.Rows && err == nil; i++ {
		text = strconv.AppendInt(text[:0], int64(data.Line(i)), 10)
		text = appendLabel(append(text, ','), data.Label(i))
		for _, figure := range [...]float64{d.Fit.Fitted[i], d.Fit.Residuals[i], d.Studentized[i], d.Leverage[i], d.Cook[i]} {
			text = append(text, ',')
			if !math.IsNaN(d.Leverage[i]) {
				text = appendNumber(text, figure, "")
			}
		}
		text = append(text, '\n')
		_, err = w.Write(text)
	}
	return err
}

// appendLabel writes a cell of CSV that neither a spreadsheet nor a terminal acts on.
func appendLabel(text []byte, label string) []byte {
	if label == "" {
		return text
	}
	text = append(text, '"')
	if strings.IndexByte("=+-@", label[0]) >= 0 {
		text = append(text, '\'')
	}
	return append(append(text, strings.ReplaceAll(plain.Text(label), `"`, `""`)...), '"')
}
