package main

import (
	"bufio"
	"compress/gzip"
	"io"
)

// A meter tells how many bytes have been read.
type meter struct {
	io.Reader
	bytes int64
	tell  func(bytes int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.bytes += int64(n)
	m.tell(m.bytes)
	return n, err
}

// decompressed returns the text of an input that may be in gzip's format.
func decompressed(input io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(input)
	start, err := buffered.Peek(2)
	if string(start) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	if err == io.EOF {
		err = nil
	}
	return buffered, err
}
