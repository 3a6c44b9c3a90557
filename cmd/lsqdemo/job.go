package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
)

// A job is a command line that makes sense, at work on its file.
type job struct {
	command                                       *command
	path, savePath, plotPath, rowsPath, modelPath string

	file         table.File
	spec         table.Spec
	stream, json bool

	covariance string // empty unless asked for
	lags       int    // negative unless asked for
	level      float64

	direction, criterion string
	completeRows         bool
	maxTerms, top        int

	stdout   io.Writer // for predict, which writes as it reads
	progress *progress
}

// A result is what a command found, in each form that it can take.
type result struct {
	text     string
	report   jsonObject        // for -json; if nil, the text serves for that too
	files    map[string]writer // by the path that a flag gave
	messages []string          // for standard error
}

// A writer writes the content of a file.
type writer func(io.Writer) error

// execute opens the files, does the work and delivers the result.
func (j *job) execute(stdin io.Reader, stdout, stderr io.Writer) error {
	j.file.Reader, j.file.Name, j.stdout = stdin, "standard input", stdout
	if j.path != "-" {
		f, err := os.Open(j.path)
		if err != nil {
			return fileError(j.path, err)
		}
		defer f.Close()
		j.file.Reader, j.file.Name = f, j.path
	}
	input := statOf(j.file.Reader)
	if input != nil && input.IsDir() {
		return fmt.Errorf("%s: this is a folder, not a CSV file", j.file.Name)
	}
	files, err := outputs(input, j.savePath, j.plotPath, j.rowsPath)
	if err != nil {
		return err
	}
	j.progress = startProgress(terminal(stderr), time.Second)
	defer j.progress.stop()
	j.file.Reader, err = decompressed(io.TeeReader(j.file.Reader, j.progress.reading(input)))
	if err != nil {
		return fileError(j.file.Name, err)
	}
	found, err := j.command.run(j)
	if err != nil {
		return err
	}

	// The files come first, since a closed pipe ends the program. If one fails,
	// the result is still worth printing.
	j.progress.show("writing")
	for _, o := range files {
		err = cmp.Or(err, o.replace(found.files[o.name]))
	}
	j.progress.stop()
	for _, message := range found.messages {
		tell(stderr, j.file.Name+": "+message)
	}
	if j.json && found.report != nil {
		found.text = found.report.String()
	}
	_, failed := io.WriteString(stdout, found.text)
	return cmp.Or(err, failed)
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

// fileError names a file as the user knows it, in place of the system's call and path. Nil stays nil.
func fileError(name string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// named puts the name of the input before an error of the library.
func (j *job) named(err error) error { return fileError(j.file.Name, err) }

// statOf describes a reader or a writer that is a file, and is otherwise nil.
func statOf(stream any) (info fs.FileInfo) {
	if f, ok := stream.(*os.File); ok {
		info, _ = f.Stat()
	}
	return info
}
