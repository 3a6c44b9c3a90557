package table

import (
	"bytes"
	"io"
	"slices"
)

// An input cuts a file into pieces that hold whole records.
type input struct {
	*File
	pending []byte // read, but not yet handed out
	line    int    // on which pending starts
	eof     bool
	trimmed bool // of its footer
	loneCR  bool // ends the lines, as in Excel's "CSV (Macintosh)"
}

var newline, quotationMark = []byte{'\n'}, []byte{'"'}

// fill appends up to n bytes to buf. It ends the file's last line if need be.
func (in *input) fill(buf []byte, n int) ([]byte, error) {
	buf = slices.Grow(buf, n+1)
	for end := len(buf) + n; len(buf) < end && !in.eof; {
		got, err := in.Reader.Read(buf[len(buf):end])
		buf = buf[:len(buf)+got]
		// io.ReadFull would hide the io.ErrUnexpectedEOF of a truncated source.
		in.eof = err == io.EOF
		if err != nil && !in.eof {
			return nil, in.errorf(0, "%w", err)
		}
	}
	if in.loneCR {
		replaceCR(buf)
	}
	if in.eof && len(buf) > 0 && !bytes.HasSuffix(buf, newline) {
		buf = append(buf, '\n')
	}
	return buf, nil
}

// The header is sought in the first sampleLines lines, or in as few as
// minSampleLines once they pass sampleBytes.
const (
	sampleLines    = 200
	minSampleLines = 4
	sampleBytes    = 1 << 20
)

func enoughForHeader(sample []byte) bool {
	lines := countLines(sample)
	return lines >= sampleLines || lines >= minSampleLines && len(sample) >= sampleBytes || len(sample) >= maxRecordBytes
}

// sample returns the file's first lines, and leaves them pending.
func (in *input) sample() (_ string, err error) {
	var buf []byte
	for !in.eof && !enoughForHeader(buf) {
		if buf, err = in.fill(buf, max(len(buf), 4096)); err != nil {
			return "", err
		}
		if bytes.IndexByte(buf, 0) >= 0 {
			return "", in.errorf(0, `the file has NUL bytes, as UTF-16, a workbook or a zip archive would; save it as "CSV UTF-8"`)
		}
		body := buf[:max(len(buf)-2, 0)] // less the last line end, which fill may have added or cut in two
		if lastRecordEnd(body) == 0 && bytes.Count(body, []byte("\r")) > bytes.Count(buf, []byte("\r\n")) {
			in.loneCR = true
			replaceCR(buf)
		}
	}
	in.pending = bytes.TrimLeft(buf, "\ufeff")
	end := 0
	for range min(countLines(in.pending), sampleLines) {
		end += bytes.IndexByte(in.pending[end:], '\n') + 1
	}
	if end == 0 && !in.eof {
		return "", in.tooLong()
	}
	return string(in.pending[:end]), nil
}

func replaceCR(buf []byte) {
	for i, c := range buf {
		if c == '\r' {
			buf[i] = '\n'
		}
	}
}

func countLines(data []byte) int { return bytes.Count(data, newline) }

// done reports whether all of the file has been handed out.
func (in *input) done() bool { return in.eof && len(in.pending) == 0 }

// next returns the next records, of about size bytes, in the memory of buf. It
// reads far enough ahead for trim to see the end of the file before it is handed out.
func (in *input) next(buf []byte, size int, trim func(data []byte, line int) []byte) (_ []byte, err error) {
	buf = append(buf[:0], in.pending...)
	for ; ; size *= 2 {
		if buf, err = in.fill(buf, max(size+footerBytes-len(buf), 0)); err != nil {
			return nil, err
		}
		if in.eof && !in.trimmed {
			buf, in.trimmed = trim(buf, in.line), true
		}
		end := len(buf)
		if end > size {
			end = lastRecordEnd(buf[:size])
		}
		if end > 0 || len(buf) == 0 {
			in.pending = append(in.pending[:0], buf[end:]...)
			in.line += countLines(buf[:end])
			return buf[:end], nil
		}
		if size >= maxRecordBytes {
			return nil, in.tooLong()
		}
	}
}

func (in *input) tooLong() error {
	return in.errorf(in.line, "the row is longer than the limit of %d MiB; is a quotation mark left open?", maxRecordBytes>>20)
}
