package main

import (
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"
)

// A progress keeps one line of a terminal up to date while work runs long.
type progress struct {
	status atomic.Value // a string
	stop   func()       // erases the line; it may be called again
}

// terminal returns w if someone may be watching it, and otherwise io.Discard.
func terminal(w io.Writer) io.Writer {
	if info := statOf(w); info != nil && info.Mode()&fs.ModeCharDevice != 0 {
		return w
	}
	return io.Discard
}

// startProgress writes nothing unless the work outlasts the delay.
func startProgress(w io.Writer, delay time.Duration) *progress {
	p := new(progress)
	p.show("starting")
	start, width, quit := time.Now(), 0, make(chan struct{})
	go func() {
		for ; ; delay = 200 * time.Millisecond {
			select {
			case <-time.After(delay):
				line := fmt.Sprintf("%.0f s: %s", time.Since(start).Seconds(), p.status.Load())
				width = max(width, len(line))
				fmt.Fprintf(w, "\r%-*s", width, line)
			case <-quit:
				return
			}
		}
	}()
	p.stop = sync.OnceFunc(func() {
		quit <- struct{}{} // which waits for a line that is being drawn
		if width > 0 {
			fmt.Fprintf(w, "\r%*s\r", width, "")
		}
	})
	return p
}

func (p *progress) show(status string) { p.status.Store(status) }

// reading returns a writer that shows its bytes as read from an input, which may be nil.
func (p *progress) reading(input fs.FileInfo) io.Writer {
	m := &meter{progress: p}
	if input != nil && input.Mode().IsRegular() {
		m.total = fmt.Sprintf(" of %d", input.Size()/1e6)
	}
	return m
}

type meter struct {
	*progress
	bytes int64
	total string
}

func (m *meter) Write(p []byte) (int, error) {
	m.bytes += int64(len(p))
	m.show(fmt.Sprintf("reading, %d%s MB", m.bytes/1e6, m.total))
	return len(p), nil
}

// searching is for stats.Progress.
func (p *progress) searching(stage string, done, _ int64) {
	p.show(fmt.Sprintf("selecting, %d %s", done, stage))
}
