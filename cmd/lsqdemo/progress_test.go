package main

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/qrfit/qrfit/internal/testkit"
)

// A watcher hands over each write as it happens.
type watcher chan string

func (w watcher) Write(text []byte) (int, error) {
	w <- string(text)
	return len(text), nil
}

func TestProgressAppearsAndIsErased(t *testing.T) {
	writes := make(watcher, 1000)
	p := startProgress(writes, 0)
	p.reading(nil).Write(make([]byte, 3e6))
	var line string
	for !strings.Contains(line, "reading, 3 MB") {
		line = <-writes
	}
	p.stop()
	var last string
	for len(writes) > 0 {
		last = <-writes
	}
	if len(last) <= len(line) || strings.TrimSpace(last) != "" || !strings.HasSuffix(last, "\r") {
		t.Errorf("%q does not erase %q", last, line)
	}
}

func TestNoProgressForShortWorkOrInAFile(t *testing.T) {
	var out strings.Builder
	if startProgress(&out, time.Hour).stop(); out.Len() > 0 {
		t.Errorf("wrote %q", &out)
	}
	file := testkit.Must(os.Open(shops))
	defer file.Close()
	if terminal(file) != io.Discard || terminal(&out) != io.Discard {
		t.Error("a file is taken for a terminal")
	}
}
