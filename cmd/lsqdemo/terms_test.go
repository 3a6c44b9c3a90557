package main

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
)

func TestColumnsOfTerms(t *testing.T) {
	const text = "y,a,g,h,a^2,t:s\n1,1,p,u,5,1\n3,2,q,u,1,2\n2,4,p,v,2,7\n6,3,q,v,9,3\n"
	for flags, want := range map[string]string{
		"-x g,a,g:a":                 "[const g[q] a g[q]:a]",
		"-x g,a:g":                   "[const g[q] a:g[p] a:g[q]]",
		"-x g:h -no-intercept":       "[g[p]:h[u] g[q]:h[u] g[p]:h[v] g[q]:h[v]]",
		"-x a,g:a,h -no-intercept":   "[a g[q]:a h[u] h[v]]",
		"-x t:s,t:s:log(A)^2":        "[const t:s t:s:log(a)^2]",
		"-x h -factor t:s":           "[const h[v] t:s[2] t:s[3] t:s[7]]",
		"-exclude a,h -exclude t:s":  "[const g[q] a^2]",
		"-x h:a^-1 -factor h":        "[const h[u]:a^-1 h[v]:a^-1]",
		"-exclude g,h,t:s -factor a": "[const a[2] a[3] a[4] a^2]",
	} {
		report := lsqdemo(text, strings.Fields("fit - -y y -json "+flags)...).decoded(t)
		if got := fmt.Sprint(pluck(report["coefficients"], "name")); !strings.EqualFold(got, want) {
			t.Errorf("%s gives %s, want %s", flags, got, want)
		}
	}
	// The column a^2 has Σxy = 66 and Σx² = 111. With log(y) for the response, y is no predictor.
	report := flatten(lsqdemo(text, strings.Fields("fit - -y y -x a^2 -no-intercept -json")...).decoded(t))
	tolerance{Rtol: 1e-14}.match(t, "", report["coef"], object{"a^2": 66.0 / 111})
	report = lsqdemo("Title\nx;y\n1;2\n2;4\n3;9\n", strings.Fields("fit - -y log(y) -json")...).decoded(t)
	exactly.match(t, "", pluck(report["terms"], "name"), []any{"x"})
}

func TestFaultsOfTerms(t *testing.T) {
	const text = "y,a,b,g\n1,1,1e200,p\n3,2,1,q\n\n0,0,-1,p\n6,3,2,q\n"
	for flags, message := range map[string]string{
		"-y log(y)":               `line 5, column "y": "log(y)" has no value for 0`,
		"-y y -x g:log(a)":        `line 5, column "a"`,
		"-y y -x log(a) -stream":  `line 5, column "a"`,
		"-y y -x sqrt(b)":         "square root",
		"-y y -x a^-2":            "divides by 0",
		"-y y -x b^2":             `line 2, column "b": "b^2" has no value for 1e+200, since it overflows`,
		"-y y:g -x a":             "the response must be numeric",
		"-y y -x a,g:a -stream":   "is a category",
		"-y y -x log(a),sqrt(b) ": "logarithm",
	} {
		lsqdemo(text, strings.Fields("fit - "+flags)...).failed(t, exitFailure, message)
	}
	for flags, message := range map[string]string{
		"-x log(g)":                     "is a category",
		"-x a^0":                        "other than 0",
		"-x a^99999999999999999999":     "power from",
		"-x a^0.5":                      "whole power",
		"-x a*b":                        "or a:b",
		"-x a:":                         "no column",
		"-x log(c)":                     `no column "c"`,
		"-x a:a":                        "twice",
		"-x a:b,b:a":                    "named twice",
		"-x a -exclude b":               "only one",
		"-exclude c":                    `no column "c"`,
		"-exclude a -factor a":          "both excluded",
		"-stream -rows r.csv":           "-rows needs the residuals",
		"-rows r.txt":                   "ends in .csv",
		"-x a,a^2,log(a):b -factor a,b": "is a category",
	} {
		lsqdemo(text, strings.Fields("fit - -y y "+flags)...).failed(t, exitMisuse, message)
	}
}

// R gives these for sales on region:area, alone and beside area.
func TestScreenCodesAnInteractionByWhatIsGiven(t *testing.T) {
	for flags, want := range map[string]object{
		"":            {"r2": object{"region:area": 0.98501875354501}, "df": object{"region:area": 3.0}},
		"-given area": {"r2": object{"region:area": 1 - 42.332453631/468.363026455}, "df": object{"region:area": 2.0}},
	} {
		tolerance{Rtol: 1e-10}.match(t, flags, flatten(onShops(t, "screen -x area,region:area "+flags)), want)
	}
}

func TestScreenNeedsNoDummies(t *testing.T) {
	var text strings.Builder
	text.WriteString("y,g\n")
	const levels = 4998
	for i := range 6 * levels { // past the limit for dummies; y has the variance 2/3 between levels, and 1 within
		fmt.Fprintf(&text, "%d,g%d\n", i%3+i/levels%2*2, i%levels)
	}
	report := flatten(lsqdemo(text.String(), "screen", "-", "-y", "y", "-json").decoded(t))
	tolerance{Rtol: 1e-12}.match(t, "", report, object{"df": object{"g": 4997.0}, "r2": object{"g": 0.4}})
}

func TestSelectionKeepsThePartsOfAnInteraction(t *testing.T) {
	random, text := testkit.Random(3), "y,a,b,idle\n"
	for range 60 {
		x := testkit.Normals(random, 4)
		text += fmt.Sprintf("%v,%v,%v,%v\n", 5*x[0]*x[1]+x[3], x[0], x[1], x[2])
	}
	for flags, want := range map[string][]any{
		"-x a:b,idle,a,b -direction backward":         {"a:b", "a", "b"},
		"-x a:b,idle,a,b -direction backward -stream": {"a:b", "a", "b"},
		"-x a:b,idle,a,b -force b:a":                  {"a:b", "a", "b"},
		"-x a:b,idle":                                 {"a:b"},
	} {
		report := lsqdemo(text, strings.Fields("select - -y y -json "+flags)...).decoded(t)
		exactly.match(t, flags, report["selected"], want)
		exactly.match(t, flags, pluck(report["fit"].(object)["terms"], "name"), want)
	}
	// A model needs only the columns of its own terms.
	model := saved(t, text, "select - -y y -x idle,a:b")
	want := lsqdemo("b,a\n2,3\n", "predict", "-", "-model", saved(t, text, "fit - -y y -x a:b")).succeeded(t)
	tolerance{Rtol: 1e-12}.match(t, "", fromCSV(lsqdemo("b,a\n2,3\n", "predict", "-", "-model", model).succeeded(t)), fromCSV(want))
}

// The figures are from predict.lm.
func TestModelsRebuildTheirTerms(t *testing.T) {
	const stored = "../../testdata/lsqdemo-model-v2.json"
	want := []any{
		object{"prediction": 4.3941996774624, "se": 0.019293614293193, "lower": 4.3237104288372},
		object{"prediction": 3.8522739362649, "se": 0.028301698581258, "lower": 3.7557802893351},
		object{"prediction": nil},
	}
	for _, path := range []string{stored, saved(t, "", "fit "+shops+" -y log(sales) -x region,sqrt(area),region:sqrt(area),opened,opened^2")} {
		o := lsqdemo("", "predict", newShops, "-model", path)
		tolerance{Rtol: 1e-11}.match(t, path, fromCSV(o.succeeded(t)), want)
		holds(t, o.stderr, "on the scale of log(sales)")
	}
	const rows = "sales,region,area,opened\n100,west,140,2024-01-01\n0,west,140,2024-01-01\n5,east,1,2024-01-01\n"
	o := lsqdemo(rows, "predict", "-", "-model", stored, "-json")
	tolerance{Rtol: 1e-11}.match(t, "", o.decoded(t)["score"], object{"n": 1.0, "rmse": math.Log(100) - 4.3941996774624})
	holds(t, o.stderr, "not scored", "line 3", "not fitted on (1 row")
	lsqdemo(rows+"5,west,-1,2024-01-01\n", "predict", "-", "-model", stored).failed(t, exitFailure, `line 5, column "area"`)

	path := filepath.Join(t.TempDir(), "bad.json")
	for from, to := range map[string]string{`"column": "area"`: `"column": "x"`, `"sqrt"`: `"exp"`, `"power": 2`: `"power": 0`, `"factors"`: `"other"`} {
		if err := os.WriteFile(path, []byte(strings.Replace(contents(stored), from, to, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		lsqdemo(rows, "predict", "-", "-model", path).failed(t, exitFailure, "damaged")
	}
}

// exactFit sweeps the normal equations in rational arithmetic.
func exactFit(x [][]*big.Rat, y []float64) (coef, se, fitted []float64) {
	p, product := len(x[0]), func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
	float := func(r *big.Rat) float64 { v, _ := r.Float64(); return v }
	a := make([][]big.Rat, p+1) // the Gram matrix of [x y], beside the identity
	for j := range a {
		a[j] = make([]big.Rat, 2*p+2)
		a[j][p+1+j].SetInt64(1)
		for i, row := range x {
			row = append(row[:p:p], new(big.Rat).SetFloat64(y[i]))
			for k := range row {
				a[j][k].Add(&a[j][k], product(row[j], row[k]))
			}
		}
	}
	for j := range p {
		pivot := new(big.Rat).Inv(&a[j][j])
		for k := range a[j] {
			a[j][k].Mul(&a[j][k], pivot)
		}
		for i := range a {
			factor := new(big.Rat).Set(&a[i][j])
			for k := 0; i != j && k < len(a[i]); k++ {
				a[i][k].Sub(&a[i][k], product(factor, &a[j][k]))
			}
		}
	}
	for j := range p {
		coef, se = append(coef, float(&a[j][p])), append(se, math.Sqrt(float(&a[p][p])/float64(len(y)-p)*float(&a[j][p+1+j])))
	}
	for _, row := range x {
		sum := new(big.Rat)
		for j, v := range row {
			sum.Add(sum, product(v, &a[j][p]))
		}
		fitted = append(fitted, float(sum))
	}
	return coef, se, fitted
}

func TestPowersKeepTheirDigits(t *testing.T) {
	list := func(values []float64) []any { return convert(values, func(v float64) any { return v }) }
	for _, span := range [][2]int64{{1990, 30}, {2015, 8}, {19000, 200}, {19000, 30}, {1_700_000_000, 31_000_000}, {1_700_000_000, 86400}, {1_700_000_000_000, 60_000}} {
		for _, terms := range []string{"a,a^2", "a,a^2,a^3,a^4", "g,a,a^2,a^3,g:a,a^2:g"} {
			random, text := testkit.Random(1), "y,a,g\n"
			var x [][]*big.Rat
			var y []float64
			for i := range 40 {
				step := random.Int64N(span[1])
				y = append(y, 3+math.Sin(5*float64(step)/float64(span[1]))+random.NormFloat64()/10)
				text += fmt.Sprintf("%v,%d,%c\n", y[i], span[0]+step, 'p'+i%2)
				factors := map[string]*big.Rat{"g": big.NewRat(int64(i%2), 1), "a": big.NewRat(span[0]+step, 1)}
				row := []*big.Rat{big.NewRat(1, 1)}
				for term := range strings.SplitSeq(strings.NewReplacer("^2", ":a", "^3", ":a:a", "^4", ":a:a:a").Replace(terms), ",") {
					value := big.NewRat(1, 1)
					for name := range strings.SplitSeq(term, ":") {
						value.Mul(value, factors[name])
					}
					row = append(row, value)
				}
				x = append(x, row)
			}
			coef, se, fitted := exactFit(x, y)
			for command, tol := range map[string]float64{"fit": 1e-11, "select -force " + terms: 1e-11, "fit -stream": 1e-6} {
				if command == "fit -stream" && terms[0] == 'g' {
					continue
				}
				what, model := fmt.Sprint(command, span, terms), filepath.Join(t.TempDir(), "model.json")
				report := flatten(lsqdemo(text, strings.Fields(command+" - -y y -json -x "+terms+" -save "+model)...).decoded(t))
				tolerance{Rtol: tol}.match(t, what, pluck(report["coefficients"], "estimate"), list(coef))
				tolerance{Rtol: tol}.match(t, what, pluck(report["coefficients"], "se"), list(se))
				tolerance{Rtol: 4 * tol}.match(t, what, report["terms"].([]any)[0], object{"f": math.Pow(coef[1]/se[1], 2)})
				tolerance{Rtol: tol}.match(t, what, pluck(fromCSV(lsqdemo(text, "predict", "-", "-model", model).succeeded(t)), "prediction"), list(fitted))
			}
		}
	}
}

func TestPowersThatCannotBeMendedHaveANote(t *testing.T) {
	text := "y,a\n"
	for i := range 20 {
		text += fmt.Sprintf("%d,%d\n", i*i%7, 1_700_000_000+i)
	}
	for flags, note := range map[string]string{
		"fit -x a^2,a^3,a^4":                               "may lose digits",
		"select -x a,a^2,a^3 -force a^3 -max-terms 1":      "those of the centred columns, and do not apply",
		"screen -x a,a^2,a^3 -given a,a^2":                 "is centred at",
		"fit -x a,a^2,a^3 -rows " + t.TempDir() + "/r.csv": "converted back",
	} {
		holds(t, strings.Join(strings.Fields(lsqdemo(text, strings.Fields(flags+" - -y y")...).succeeded(t)), " "), note)
	}
}
