package stats_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
	"github.com/qrfit/qrfit/mat"
	"github.com/qrfit/qrfit/stats"
)

// everyResult has pointers to results that hold NaN or Inf.
func everyResult() []any {
	x, y, _ := storedModelData()
	fit := testkit.Must(stats.OLS(x, y, stats.Covariance(stats.HC3)))
	return []any{
		testkit.Must(stats.Diagnose(x, y)),
		testkit.Must(stats.Rolling(x, y, 6)),
		testkit.Must(stats.Correlations(x.Slice(0, 5, 0, 4))),
		testkit.Must(stats.Screen(x, y, stats.Given(1))),
		testkit.Must(stats.Forward(x, y, stats.Criterion(stats.AIC))),
		testkit.Must(stats.Stepwise(x, y, stats.Criterion(stats.PValues(0.2, 1.0/3)))),
		testkit.Must(stats.BestSubsets(x, x.Col(1), stats.Criterion(stats.AICc))),
		mat.NewDenseColMajor(3, 2, []float64{1, math.NaN(), 3, math.Inf(-1), 5, 1e-320}).Slice(0, 2, 0, 2),
		fit,
		&[]stats.FTest{testkit.Must(fit.Test(mat.NewDense(1, 5, []float64{0, 0, 0, 0, 1}), nil))},
		&[]stats.Prediction{testkit.Must(fit.PredictInterval(x.Row(6), 0.9, 1))},
	}
}

// contentOf prints every exported figure of a value to the last bit, and what a fit
// does. It leaves out the residuals and fitted values unless asked.
func contentOf(v reflect.Value, rows bool) (text string) {
	switch value := v.Interface().(type) {
	case *mat.Dense:
		height, _ := value.Dims()
		return fmt.Sprint(height, testkit.Elements(value))
	case *stats.Fit:
		text = behaviourOf(value, testkit.Build(2, len(value.Coef)-1, func(i, j int) float64 { return float64(i + j) }))
	case stats.CriterionType:
		return fmt.Sprintf("%#v", value)
	}
	switch v.Kind() {
	case reflect.Pointer:
		return text + fmt.Sprint(contentOf(v.Elem(), rows))
	case reflect.Slice:
		for i := range v.Len() {
			text += contentOf(v.Index(i), rows) + ","
		}
	case reflect.Struct:
		for i, field := range reflect.VisibleFields(v.Type()) {
			if field.IsExported() && (rows || field.Name != "Residuals" && field.Name != "Fitted") {
				text += field.Name + ":" + contentOf(v.Field(i), rows) + " "
			}
		}
	default:
		text = fmt.Sprint(v.Interface())
	}
	return text
}

func TestEveryResultSurvivesJSONAndGob(t *testing.T) {
	for _, result := range everyResult() {
		want := reflect.ValueOf(result)
		fromJSON, fromGob := reflect.New(want.Elem().Type()), reflect.New(want.Elem().Type())
		var stream bytes.Buffer
		err := errors.Join(json.Unmarshal(testkit.Must(json.Marshal(want.Elem().Interface())), fromJSON.Interface()),
			gob.NewEncoder(&stream).Encode(result), gob.NewDecoder(&stream).Decode(fromGob.Interface()))
		if err != nil {
			t.Fatalf("%T: %v", result, err)
		}
		for rows, got := range map[bool]reflect.Value{false: fromJSON, true: fromGob} {
			if contentOf(got, rows) != contentOf(want, rows) {
				t.Errorf("%T, by gob %v: got\n%s\nwant\n%s", result, rows, contentOf(got, rows), contentOf(want, rows))
			}
		}
	}
}

func TestResultsRefuseToLoseAMember(t *testing.T) {
	for _, result := range everyResult() {
		kind := reflect.TypeOf(result).Elem()
		if kind.Kind() != reflect.Struct {
			continue
		}
		stored := testkit.Must(json.Marshal(result))
		var damaged [][]byte
		for _, key := range regexp.MustCompile(`[{,]"\w+":`).FindAllIndex(stored, -1) {
			damaged = append(damaged, slices.Concat(stored[:key[0]+2], []byte("other"), stored[key[0]+2:]))
		}
		for _, value := range regexp.MustCompile(`[:\[](-?\d[\d.e+-]*|true|false)[,}\]]`).FindAllSubmatchIndex(stored, -1) {
			damaged = append(damaged, slices.Concat(stored[:value[2]], []byte("null"), stored[value[3]:]))
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal(stored, &members); err != nil {
			t.Fatal(err)
		}
		for key, value := range members { // the released form of a fit has null for an empty list
			if members[key] = nil; members["format"] == nil && json.Unmarshal(testkit.Must(json.Marshal(members)), reflect.New(kind).Interface()) == nil {
				t.Errorf("%T loads with null for %s", result, key)
			}
			members[key] = value
		}
		for i := 0; i < len(damaged); i += 1 + len(damaged)/testkit.Trials(400) {
			if err := json.Unmarshal(damaged[i], reflect.New(kind).Interface()); !errors.Is(err, mat.ErrFormat) {
				t.Fatalf("%T: got %v from %s", result, err, damaged[i])
			}
		}
	}
}
