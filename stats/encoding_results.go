package stats

import (
	"fmt"

	"github.com/qrfit/qrfit/internal/search"
	"github.com/qrfit/qrfit/internal/store"
	"github.com/qrfit/qrfit/mat"
)

// Every result but a Fit has its fields for its JSON form. It needs these methods
// only because encoding/json refuses NaN, and lets members go missing. A record of a few
// figures, such as a Step, may lack some when it stands alone, like any struct.

func marshal[T any](result T) ([]byte, error) { return store.Fields(&result).MarshalJSON() }

func unmarshal[T any](result *T, data []byte) error {
	return replace(result, func(loaded *T) error { return store.Fields(loaded).UnmarshalJSON(data) })
}

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (d Diagnostics) MarshalJSON() ([]byte, error) { return marshal(d) }

// UnmarshalJSON needs every field.
func (d *Diagnostics) UnmarshalJSON(data []byte) error { return unmarshal(d, data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (p Prediction) MarshalJSON() ([]byte, error) { return marshal(p) }

// UnmarshalJSON reads them back.
func (p *Prediction) UnmarshalJSON(data []byte) error { return store.Fields(p).Update(data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (t FTest) MarshalJSON() ([]byte, error) { return marshal(t) }

// UnmarshalJSON reads them back.
func (t *FTest) UnmarshalJSON(data []byte) error { return store.Fields(t).Update(data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (t TermTest) MarshalJSON() ([]byte, error) { return marshal(t) }

// UnmarshalJSON reads them back.
func (t *TermTest) UnmarshalJSON(data []byte) error { return store.Fields(t).Update(data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (f RollingFit) MarshalJSON() ([]byte, error) { return marshal(f) }

// UnmarshalJSON needs every field.
func (f *RollingFit) UnmarshalJSON(data []byte) error { return unmarshal(f, data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (s Screening) MarshalJSON() ([]byte, error) { return marshal(s) }

// UnmarshalJSON needs every field.
func (s *Screening) UnmarshalJSON(data []byte) error { return unmarshal(s, data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (c ScreenedColumn) MarshalJSON() ([]byte, error) { return marshal(c) }

// UnmarshalJSON reads them back.
func (c *ScreenedColumn) UnmarshalJSON(data []byte) error { return store.Fields(c).Update(data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (c CorrelationMatrix) MarshalJSON() ([]byte, error) { return marshal(c) }

// UnmarshalJSON needs every field.
func (c *CorrelationMatrix) UnmarshalJSON(data []byte) error { return unmarshal(c, data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (s Selection) MarshalJSON() ([]byte, error) { return marshal(s) }

// UnmarshalJSON needs every field.
func (s *Selection) UnmarshalJSON(data []byte) error { return unmarshal(s, data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (s Step) MarshalJSON() ([]byte, error) { return marshal(s) }

// UnmarshalJSON reads them back.
func (s *Step) UnmarshalJSON(data []byte) error { return store.Fields(s).Update(data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (s Subsets) MarshalJSON() ([]byte, error) { return marshal(s) }

// UnmarshalJSON needs every field.
func (s *Subsets) UnmarshalJSON(data []byte) error { return unmarshal(s, data) }

// MarshalJSON writes the fields, with NaN and Inf as strings.
func (s Subset) MarshalJSON() ([]byte, error) { return marshal(s) }

// UnmarshalJSON reads them back.
func (s *Subset) UnmarshalJSON(data []byte) error { return store.Fields(s).Update(data) }

// pValuesText is the form of a criterion that has thresholds.
const pValuesText = "PValues(%v, %v)"

// MarshalText returns "AIC", "AICc", "BIC", or the likes of "PValues(0.05, 0.1)".
func (t CriterionType) MarshalText() ([]byte, error) {
	if t.rule.Kind == search.PValues {
		return fmt.Appendf(nil, pValuesText, t.rule.Enter, t.rule.Leave), nil
	}
	return []byte(t.String()), nil
}

// UnmarshalText is the inverse of [CriterionType.MarshalText].
func (t *CriterionType) UnmarshalText(text []byte) error {
	var enter, leave float64
	_, _ = fmt.Sscanf(string(text), pValuesText, &enter, &leave) // a failure matches nothing below
	for _, candidate := range []CriterionType{AIC, AICc, BIC, PValues(enter, leave)} {
		if form, _ := candidate.MarshalText(); string(form) == string(text) {
			*t = candidate
			return nil
		}
	}
	return fmt.Errorf("%w: %.30q is no criterion", mat.ErrFormat, text)
}

// GobEncode is [CriterionType.MarshalText], which encoding/gob would not use.
func (t CriterionType) GobEncode() ([]byte, error) { return t.MarshalText() }

// GobDecode is [CriterionType.UnmarshalText].
func (t *CriterionType) GobDecode(text []byte) error { return t.UnmarshalText(text) }
