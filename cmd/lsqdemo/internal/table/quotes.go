package table

import (
	"bytes"
	"strings"
)

// quotePadding moves the spaces around quoted cells inside their quotes, where
// encoding/csv allows them. Every cell keeps its place in data.
func quotePadding(data []byte, separator byte) {
	if !bytes.Contains(data, []byte(`" `)) && (separator != '\t' || !bytes.Contains(data, []byte(` "`))) {
		return
	}
	edges := "\r\n" + string(separator)
	for at, outward := 0, -1; ; at, outward = at+1, -outward {
		n := bytes.IndexByte(data[at:], '"')
		if n < 0 {
			return
		}
		at += n
		edge := at + outward
		for 0 <= edge && edge < len(data) && data[edge] == ' ' {
			edge += outward
		}
		if edge < 0 || edge == len(data) || strings.IndexByte(edges, data[edge]) >= 0 {
			to := edge - outward
			data[at], data[to] = data[to], data[at]
			at = max(at, to)
		}
	}
}
