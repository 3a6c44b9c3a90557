package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/internal/plain"
)

// A misuse is a fault of the command line, not of the data.
type misuse struct{ error }

func misusef(format string, args ...any) error { return misuse{fmt.Errorf(format, args...)} }

// parse returns flag.ErrHelp, with the command if there is one, when help is wanted.
func parse(args []string) (*job, error) {
	j := &job{lags: -1, level: summaryLevel, direction: "forward", criterion: "bic", maxTerms: math.MaxInt, top: 30}
	if word := strings.TrimLeft(args[0], "-"); word == "help" || word == "h" {
		if len(args) > 1 {
			j.command = findCommand(args[1])
		}
		return j, flag.ErrHelp
	}
	if j.command = findCommand(args[0]); j.command == nil {
		return j, misusef("%q is no command; start with fit, screen, select or predict, or see lsqdemo -h", args[0])
	}
	err := j.parseArgs(args[1:])
	if err != nil && err != flag.ErrHelp {
		err = misusef("%w; see lsqdemo %s -h", err, j.command.name)
	}
	return j, err
}

// parseArgs takes the flags on either side of the file.
func (j *job) parseArgs(args []string) error {
	// The set has the flags of all commands, so that a misplaced one can be told from a misspelt one.
	flags, given := flag.NewFlagSet("", flag.ContinueOnError), map[string]bool{}
	flags.SetOutput(io.Discard)
	for name, spec := range j.flags() {
		define := flags.Func
		if spec.value == "" {
			define = flags.BoolFunc
		}
		define(name, spec.purpose, func(value string) error {
			if given[name] && spec.single() {
				return errors.New("the flag is given twice, but takes one value")
			}
			given[name] = true
			return spec.set(value)
		})
	}
	var files []string
	err := flags.Parse(args)
	for err == nil && flags.NArg() > 0 {
		files = append(files, flags.Arg(0))
		err = flags.Parse(flags.Args()[1:])
	}
	if err := cmp.Or(err, j.checkFlags(given)); err != nil {
		return err
	}
	switch {
	case len(files) > 1:
		return fmt.Errorf("%s takes one file, but has %q and %q", j.command.name, files[0], files[1])
	case len(files) == 0 || files[0] == "":
		return fmt.Errorf("%s needs a CSV file, or - for standard input", j.command.name)
	}
	j.path = files[0]
	return nil
}

// checkFlags refuses flags that the command does not take, or that exclude each other.
func (j *job) checkFlags(given map[string]bool) error {
	c := j.command
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(c.flagNames(), name) {
			return fmt.Errorf("%s does not take -%s", c.name, name)
		}
	}
	robust := slices.DeleteFunc([]string{"cov", "cluster", "lags"}, func(name string) bool { return !given[name] })
	switch {
	case !given[c.needs]:
		return fmt.Errorf("%s needs %s, %s", c.name, synopsis(c.needs), flagHelp[c.needs].purpose)
	case len(robust) > 1:
		return fmt.Errorf("-%s and -%s each choose the standard errors, so give only one", robust[0], robust[1])
	}
	for _, name := range append(robust, "plot", "rows") {
		if j.stream && given[name] && (name != "plot" || c.name == "fit") {
			return fmt.Errorf("-%s needs the residuals, which -stream does not keep", name)
		}
	}
	forced := len(slices.Compact(slices.Sorted(slices.Values(j.spec.Required))))
	switch {
	case given["x"] && given["exclude"]:
		return errors.New("-x and -exclude each choose the predictors, so give only one")
	case j.stream && given["factor"]:
		return errors.New("-factor makes categories, which -stream does not read")
	case j.json && given["top"]:
		return errors.New("-top shortens the table, but -json has every column")
	case j.maxTerms < forced:
		return fmt.Errorf("-force names %s, and -max-terms allows %d", plain.Count(forced, "term"), j.maxTerms)
	}
	return nil
}
