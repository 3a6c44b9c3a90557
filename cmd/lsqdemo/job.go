package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
)

// A job is a request at work on its file.
type job struct {
	*request
	file     table.File
	stdout   io.Writer // for predict, which writes as it reads
	progress *progress
}

// A result is what a command found, in each form that it can take.
type result struct {
	text     func(io.Writer) error
	report   func() any // for encoding/json; if nil, text writes the JSON too
	draw     func(io.Writer) error
	rows     func(io.Writer) error
	model    *model
	messages []string // for standard error
}

// execute opens the files, does the work and delivers the result.
func (r *request) execute(stdin io.Reader, stdout, stderr io.Writer) error {
	j := &job{request: r, file: r.reading, stdout: stdout}
	j.file.Reader, j.file.Name = stdin, "standard input"
	if r.path != "-" {
		f, err := os.Open(r.path)
		if err != nil {
			return fileError(r.path, err)
		}
		defer f.Close()
		j.file.Reader, j.file.Name = f, r.path
	}
	input := statOf(j.file.Reader)
	if input != nil && input.IsDir() {
		return fmt.Errorf("%s: this is a folder, not a CSV file", j.file.Name)
	}
	files, err := outputs(input, r.savePath, r.plotPath, r.rowsPath)
	if err != nil {
		return err
	}
	j.progress = startProgress(terminal(stderr), time.Second)
	defer j.progress.stop()
	if j.file.Reader, err = decompressed(&meter{Reader: j.file.Reader, tell: j.progress.reading(input)}); err != nil {
		return fileError(j.file.Name, err)
	}
	found, err := r.command.run(j)
	if err != nil {
		return err
	}

	// The files come first, since a closed pipe ends the program. If one fails,
	// the result is still worth printing.
	j.progress.show("writing")
	err = cmp.Or(files[0].replace(found.model.write), files[1].replace(found.draw), files[2].replace(found.rows))
	j.progress.stop()
	for _, message := range found.messages {
		tell(stderr, j.file.Name+": "+message)
	}
	if r.json && found.report != nil {
		return cmp.Or(err, writeJSON(stdout, found.report()))
	}
	return cmp.Or(err, found.text(stdout))
}

// named puts the file's name before an error of the library.
func (j *job) named(err error) error { return fmt.Errorf("%s: %w", j.file.Name, err) }

// printing returns a result's text for strings that are made only if wanted.
func printing(text func() string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text())
		return err
	}
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
