package table

import "sort"

// A lineIndex maps rows to lines. It holds only the rows that do not start one
// line below the row before, which in most files is the first alone.
type lineIndex []struct{ row, line int }

// add records the line of a row that is later than all those added so far.
func (x *lineIndex) add(row, line int) {
	if n := len(*x); n == 0 || (*x)[n-1].line-(*x)[n-1].row != line-row {
		*x = append(*x, struct{ row, line int }{row, line})
	}
}

func (x lineIndex) line(row int) int {
	from := x[sort.Search(len(x), func(i int) bool { return x[i].row > row })-1]
	return from.line + row - from.row
}

// A labelList holds a text for each row, end to end.
type labelList struct {
	text []byte
	ends []int
}

func (l *labelList) add(label string) {
	l.text = append(l.text, label...)
	l.ends = append(l.ends, len(l.text))
}

func (l *labelList) extend(more labelList) {
	for _, end := range more.ends {
		l.ends = append(l.ends, len(l.text)+end)
	}
	l.text = append(l.text, more.text...)
}

func (l *labelList) at(row int) string {
	start := 0
	if row > 0 {
		start = l.ends[row-1]
	}
	return Escape(string(l.text[start:l.ends[row]]))
}
