package stats

import (
	"context"
	"slices"

	"github.com/qrfit/qrfit/internal/option"
	"github.com/qrfit/qrfit/internal/parallel"
	"github.com/qrfit/qrfit/internal/settings"
)

// An Option adjusts one call. The zero Option does nothing, and one that the call
// does not take is [mat.ErrOption].
type Option settings.Option

func newOption(set func(*settings.Settings) option.Kind) Option { return Option(settings.New(set)) }

// Names names the columns of x, which are otherwise x1, x2 and so on. The
// intercept is const.
func Names(names ...string) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Names = names; return option.Names })
}

// Response names the response, which is otherwise y.
func Response(name string) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Response = name; return option.Response })
}

// Weights gives each row a precision weight, the reciprocal of its relative
// variance. A row of weight 0 is no observation, and NaN is a missing value.
func Weights(w []float64) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Weights = w; return option.Weights })
}

// NoIntercept fits the columns of x alone.
func NoIntercept() Option {
	return newOption(func(*settings.Settings) option.Kind { return option.NoIntercept })
}

// Group makes columns of x, counted from 0, one term, such as the dummies of a
// category. A fit tests it, a screen ranks it, and a selection takes or leaves it, as a
// whole. Give it once for each group.
func Group(name string, columns ...int) Option {
	return newOption(func(s *settings.Settings) option.Kind {
		s.Groups = append(s.Groups, settings.Term{Name: name, Columns: slices.Sorted(slices.Values(columns))})
		return option.Group
	})
}

// Threads limits a call to n threads. By default, or if n < 1, the limit is
// GOMAXPROCS. Results do not depend on it.
func Threads(n int) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Threads = parallel.Limit(n); return option.Threads })
}

// Context ends a fit or a selection with the error of ctx once that is done.
func Context(ctx context.Context) Option {
	return newOption(func(s *settings.Settings) option.Kind { s.Context = ctx; return option.Context })
}
