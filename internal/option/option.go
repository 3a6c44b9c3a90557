// Package option is how the options of lsq and stats work. Each sets a field and
// returns its [Kind], and a call refuses the kinds that it does not take.
package option

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/qrfit/qrfit/mat"
)

// A Kind is a set of options.
type Kind uint32

// The options, under their public names.
const (
	Threads Kind = 1 << iota
	Weights
	MinNorm
	Ridge
	Names
	Response
	NoIntercept
	Covariance
	Given
	Criterion
	MaxTerms
	Force
	Group
	CompleteRows
	Context
	Progress

	// Hint is any that only the tool can give. A call may have no use for one.
	Hint
)

const names = "Threads Weights MinNorm Ridge Names Response NoIntercept Covariance Given Criterion MaxTerms Force Group CompleteRows Context Progress"

// Check returns an error if a call was given an option that it does not take.
func Check(call string, given, takes Kind) error {
	if refused := given &^ (takes | Hint); refused != 0 {
		return fmt.Errorf("%w: %s does not take %s", mat.ErrOption, call, strings.Fields(names)[bits.TrailingZeros32(uint32(refused))])
	}
	return nil
}
