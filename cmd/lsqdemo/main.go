// Lsqdemo shows qrfit at work. Alone it runs two demonstrations; with a command
// it fits, screens, selects or predicts on a CSV file. See lsqdemo -h, and
// docs/lsqdemo.md.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/mat"
)

// The exit statuses.
const (
	exitOK = iota
	exitFailure
	exitMisuse
)

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// run is the whole program, and returns its exit status.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	out := bufio.NewWriterSize(stdout, 64<<10) // which keeps a write error for Flush
	err := dispatch(args, stdin, out, stderr)
	if failed := out.Flush(); failed != nil {
		err = fileError("standard output", failed)
	}
	if err == nil {
		return exitOK
	}
	tell(stderr, err.Error())
	if errors.As(err, new(misuse)) || errors.As(err, new(table.SpecError)) || errors.Is(err, mat.ErrOption) {
		return exitMisuse
	}
	return exitFailure
}

func dispatch(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	if len(args) == 0 {
		return cmp.Or(showThreeGroups(stdout), showSearch(stdout))
	}
	j, err := parse(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(stdout, help(j.command))
		return err
	}
	if err != nil {
		return err
	}
	return j.execute(stdin, stdout, stderr)
}

// tell writes a message for the user.
func tell(stderr io.Writer, message string) { fmt.Fprintln(stderr, "lsqdemo:", plain.Text(message)) }
