package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/cmd/lsqdemo/internal/table"
	"github.com/qrfit/qrfit/internal/plain"
	"github.com/qrfit/qrfit/stats"
)

// A request is a command line that makes sense.
type request struct {
	command                                       *command
	path, savePath, plotPath, rowsPath, modelPath string

	spec         table.Spec
	reading      table.File // what the flags say of the file
	stream, json bool

	covariance *stats.CovarianceType // nil unless asked for
	lags       int                   // negative unless asked for
	level      float64

	direction     direction
	criterion     stats.CriterionType
	completeRows  bool
	maxTerms, top int
}

// summaryLevel is the level of the intervals in [stats.Fit.Summary].
const summaryLevel = 0.95

// A misuse is a fault of the command line, not of the data.
type misuse struct{ error }

func misusef(format string, args ...any) error { return misuse{fmt.Errorf(format, args...)} }

// parse returns flag.ErrHelp, with the command if there is one, when help is wanted.
func parse(args []string) (*request, error) {
	r := &request{lags: -1, level: summaryLevel, direction: directions["forward"], maxTerms: math.MaxInt, top: 30}
	if slices.Contains([]string{"help", "h"}, strings.TrimLeft(args[0], "-")) {
		if len(args) > 1 {
			r.command = findCommand(args[1])
		}
		return r, flag.ErrHelp
	}
	if r.command = findCommand(args[0]); r.command == nil {
		return r, misusef("%q is no command; start with fit, screen, select or predict, or see lsqdemo -h", args[0])
	}
	err := r.read(args[1:])
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		err = misusef("%w; see lsqdemo %s -h", err, r.command.name)
	}
	return r, err
}

// read takes the flags on either side of the file.
func (r *request) read(args []string) error {
	flags := r.flagSet()
	var files, given []string
	for {
		if err := flags.Parse(args); err != nil {
			return err
		}
		if flags.NArg() == 0 {
			break
		}
		files, args = append(files, flags.Arg(0)), flags.Args()[1:]
	}
	flags.Visit(func(f *flag.Flag) { given = append(given, f.Name) })
	if err := r.check(given); err != nil {
		return err
	}
	switch {
	case len(files) > 1:
		return fmt.Errorf("%s takes one file, but has %q and %q", r.command.name, files[0], files[1])
	case len(files) == 0 || files[0] == "":
		return fmt.Errorf("%s needs a CSV file, or - for standard input", r.command.name)
	}
	r.path = files[0]
	return nil
}

// flagSet has the flags of all commands, so that check can tell a misplaced one
// from a misspelt one.
func (r *request) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name, spec := range flagTable {
		define := flags.Func
		if spec.value == "" {
			define = flags.BoolFunc
		}
		given := false
		define(name, spec.purpose, func(value string) error {
			if given && spec.single() {
				return errors.New("the flag is given twice, but takes one value")
			}
			given = true
			return spec.set(r, value)
		})
	}
	return flags
}

// check refuses flags that the command does not take, or that exclude each other.
func (r *request) check(given []string) error {
	c := r.command
	for _, name := range given {
		if !slices.Contains(c.flagNames(), name) {
			return fmt.Errorf("%s does not take -%s", c.name, name)
		}
	}
	if !slices.Contains(given, c.needs) {
		return fmt.Errorf("%s needs %s, %s", c.name, synopsis(c.needs), flagTable[c.needs].purpose)
	}
	robust := slices.DeleteFunc([]string{"cov", "cluster", "lags"}, func(name string) bool { return !slices.Contains(given, name) })
	forced := len(slices.Compact(slices.Sorted(slices.Values(r.spec.Required))))
	switch {
	case len(robust) > 1:
		return fmt.Errorf("-%s and -%s each choose the standard errors, so give only one", robust[0], robust[1])
	case r.stream && len(robust) > 0:
		return fmt.Errorf("-%s needs the residuals, which -stream does not keep", robust[0])
	case r.stream && r.plotPath != "" && c.name == "fit":
		return errors.New("-plot needs the residuals, which -stream does not keep")
	case r.stream && r.rowsPath != "":
		return errors.New("-rows needs the residuals, which -stream does not keep")
	case r.spec.Predictors != nil && r.spec.Excluded != nil:
		return errors.New("-x and -exclude each choose the predictors, so give only one")
	case r.stream && r.spec.Factors != nil:
		return errors.New("-factor makes categories, which -stream does not read")
	case r.json && slices.Contains(given, "top"):
		return errors.New("-top shortens the table, but -json has every column")
	case r.maxTerms < forced:
		return fmt.Errorf("-force names %s, and -max-terms allows %d", plain.Count(forced, "term"), r.maxTerms)
	}
	return nil
}
