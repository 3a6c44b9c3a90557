package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/stats"
)

var figureNames = [...]string{"prediction", "se", "mean_lower", "mean_upper", "lower", "upper"}

type figures [len(figureNames)]float64

// write puts out one row, and before the first the start of the output.
func (f *forecast) write(batch *table.Table, row int, p stats.Prediction) error {
	figures := figures{p.Value, p.StdErr, p.MeanLower, p.MeanUpper, p.Lower, p.Upper}
	if f.json {
		f.line = f.appendJSON(f.line[:0], batch, row, figures)
	} else {
		f.line = f.appendCSV(f.line[:0], batch, row, figures)
	}
	f.started = true
	_, err := f.stdout.Write(f.line)
	return err
}

func (f *forecast) appendCSV(text []byte, batch *table.Table, row int, figures figures) []byte {
	if !f.started {
		text = fmt.Append(text, "line,", strings.Join(figureNames[:], ","))
		if batch.Labelled {
			text = append(text, ",label"...)
		}
		text = append(text, '\n')
	}
	text = strconv.AppendInt(text, int64(batch.Line(row)), 10)
	for _, figure := range figures {
		text = appendNumber(append(text, ','), figure, "")
	}
	if batch.Labelled {
		text = appendLabel(append(text, ','), batch.Label(row))
	}
	return append(text, '\n')
}

// appendJSON keeps to the layout of [jsonObject.String].
func (f *forecast) appendJSON(text []byte, batch *table.Table, row int, figures figures) []byte {
	if f.started {
		text = append(text, ',')
	} else {
		response, _ := json.Marshal(f.Fit.Response)
		text = fmt.Appendf(text, "{\n  \"response\": %s,\n  \"level\": %v,\n  \"predictions\": [", response, f.level)
	}
	text = strconv.AppendInt(append(text, "\n    {\n      \"line\": "...), int64(batch.Line(row)), 10)
	for k, figure := range figures {
		text = appendNumber(appendKey(text, figureNames[k]), figure, "null")
	}
	if batch.Labelled {
		label, _ := json.Marshal(batch.Label(row))
		text = append(appendKey(text, "label"), label...)
	}
	return append(text, "\n    }"...)
}

func appendKey(text []byte, key string) []byte {
	return append(append(append(text, ",\n      \""...), key...), "\": "...)
}

// ending closes the JSON with what is known only at the end.
func (f *forecast) ending(rest jsonObject) string {
	if !f.json {
		return ""
	}
	return "\n  ]," + strings.TrimPrefix(rest.String(), "{")
}
