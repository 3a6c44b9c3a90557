package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/stats"
)

var figureNames = [...]string{"prediction", "se", "mean_lower", "mean_upper", "lower", "upper"}

// write puts out one row as CSV, or as JSON in the layout of writeJSON.
func (f *forecast) write(batch *table.Table, row int, p stats.Prediction) error {
	text, end := f.line[:0], "\n"
	switch f.rows++; {
	case f.json && f.rows == 1:
		response, _ := json.Marshal(f.Fit.Response)
		text = fmt.Appendf(text, "{\n  \"response\": %s,\n  \"level\": %v,\n  \"predictions\": [", response, f.level)
	case f.json:
		text = append(text, ',')
	case f.rows == 1:
		text = fmt.Appendf(text, "line,%s", strings.Join(figureNames[:], ","))
		if batch.Labelled {
			text = append(text, ",label"...)
		}
		text = append(text, '\n')
	}
	if f.json {
		text, end = append(text, "\n    {\n      \"line\": "...), "\n    }"
	}
	text = strconv.AppendInt(text, int64(batch.Line(row)), 10)
	for k, figure := range [...]float64{p.Value, p.StdErr, p.MeanLower, p.MeanUpper, p.Lower, p.Upper} {
		if f.json {
			text = number(figure).append(append(append(append(text, ",\n      \""...), figureNames[k]...), "\": "...), "null")
		} else {
			text = number(figure).append(append(text, ','), "")
		}
	}
	if batch.Labelled && f.json {
		label, _ := json.Marshal(batch.Label(row))
		text = append(append(text, ",\n      \"label\": "...), label...)
	} else if batch.Labelled {
		text = appendLabel(append(text, ','), batch.Label(row))
	}
	f.line = append(text, end...)
	_, err := f.stdout.Write(f.line)
	return err
}

// finish closes the JSON with what is known only at the end.
func (f *forecast) finish(w io.Writer, score *scoreReport, notes []string) error {
	if !f.json {
		return nil
	}
	var rest strings.Builder
	err := writeJSON(&rest, struct {
		Score *scoreReport `json:"score,omitempty"`
		Notes []string     `json:"notes"`
	}{score, array(notes)})
	_, failed := io.WriteString(w, "\n  ],"+strings.TrimPrefix(rest.String(), "{"))
	return cmp.Or(err, failed)
}
