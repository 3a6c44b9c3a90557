package main

import (
	"fmt"
	"slices"
	"strings"
)

// A command is one of the tool's jobs on a file.
type command struct {
	name     string
	needs    string // the flag that it cannot do without
	flags    string // the others that it takes
	purpose  string
	examples []string
	run      func(*job) (*result, error)
}

var commands = []*command{
	{
		name: "fit", needs: "y", run: (*job).fit,
		flags:   "x exclude factor weights no-intercept cov cluster lags level stream save plot rows na decimal dates keep-totals json",
		purpose: "Fit a regression and print its summary.",
		examples: []string{
			"cars.csv -y mpg -x weight,power",
			"cars.csv -y mpg -factor cylinders -cov HC3 -plot residuals.svg",
			"pay.csv -y 'log(wage)' -x 'sex,age,age^2,sex:age' -rows rows.csv",
			"huge.csv -y delay -stream -save model.json",
		},
	},
	{
		name: "screen", needs: "y", run: (*job).screen,
		flags:   "x exclude factor weights given top plot na decimal dates keep-totals json",
		purpose: "Rank the columns by the R-squared of each alone.",
		examples: []string{
			"plant.csv -y yield -plot ranks.svg",
			"plant.csv -y yield -given temperature -top 10",
		},
	},
	{
		name: "select", needs: "y", run: (*job).selectTerms,
		flags:   "x exclude factor weights no-intercept direction criterion max-terms force complete-rows cov cluster lags level stream save plot rows na decimal dates keep-totals json",
		purpose: "Choose the terms of a model step by step.",
		examples: []string{
			"plant.csv -y yield -max-terms 5 -save model.json",
			"plant.csv -y yield -direction both -criterion aic -force batch",
		},
	},
	{
		name: "predict", needs: "model", run: (*job).predict,
		flags:   "weights level na decimal dates json",
		purpose: "Predict each row from a saved model, with intervals.",
		examples: []string{
			"new.csv -model model.json > predictions.csv",
			"new.csv -model model.json -level 0.9 -json",
		},
	},
}

// findCommand returns nil if no command has the name.
func findCommand(name string) *command {
	if i := slices.IndexFunc(commands, func(c *command) bool { return c.name == name }); i >= 0 {
		return commands[i]
	}
	return nil
}

func (c *command) flagNames() []string { return strings.Fields(c.needs + " " + c.flags) }

func (c *command) usage() string {
	return fmt.Sprintf("lsqdemo %s FILE %s [flags]", c.name, synopsis(c.needs))
}

// help describes a command, or the whole tool for nil.
func help(c *command) string {
	if c == nil {
		return overview()
	}
	text := fmt.Sprintf("Usage: %s\n\n%s\n%s\n\nFlags:\n", c.usage(), c.purpose, aboutFile)
	for _, name := range c.flagNames() {
		text += fmt.Sprintf("  %-17s %s\n", synopsis(name), flagHelp[name].purpose)
	}
	text += "\nExamples:\n"
	for _, example := range c.examples {
		text += fmt.Sprintf("  lsqdemo %s %s\n", c.name, example)
	}
	return text
}

const aboutFile = "FILE is CSV with a header, or - for standard input. Flags go before or after it."

func overview() string {
	var usages, examples string
	for _, c := range commands {
		usages += fmt.Sprintf("  %s\n      %s\n", c.usage(), c.purpose)
		examples += fmt.Sprintf("  lsqdemo %s %s\n", c.name, c.examples[0])
	}
	return fmt.Sprintf(`Lsqdemo fits linear regressions to CSV files.

Usage:
  lsqdemo
      Run two short demonstrations.
%s
%s
For the flags of a command, run lsqdemo COMMAND -h.

Examples:
%s
The exit status is 1 for bad data or a failed read or write, and 2 for misuse.
`, usages, aboutFile, examples)
}
