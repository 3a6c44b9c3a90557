package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/qrfit/qrfit/mat"
)

// freadAndLM writes the dataset as CSV, for the tool too, and has R fit it. R's
// own start is not counted.
func freadAndLM(job string, d *dataset, threads int) map[string]result {
	text := []byte("y")
	for j := range d.cols {
		text = fmt.Append(text, ",x", j+1)
	}
	for i, y := range d.y {
		text = strconv.AppendFloat(append(text, '\n'), y, 'g', 15, 64)
		for _, x := range d.orders[0].Row(i) {
			text = strconv.AppendFloat(append(text, ','), x, 'f', 6, 64)
		}
	}
	check(os.WriteFile(dataFile()+".csv", append(text, '\n'), 0o600))
	return rscript(job, d, threads)
}

func tool(*mat.Dense, []float64) call {
	program := filepath.Join(workFolder, "lsqdemo")
	check(exec.Command("go", "build", "-C", "..", "-o", program, "./cmd/lsqdemo").Run())
	fit := func(flags ...string) []byte {
		command := exec.Command(program, append([]string{"fit", dataFile() + ".csv", "-y", "y"}, flags...)...)
		command.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)))
		return must(command.Output())
	}
	var output struct{ Coefficients []struct{ SE float64 } }
	check(json.Unmarshal(fit("-json"), &output))
	return func() func() []float64 {
		fit()
		return each(output.Coefficients, func(c struct{ SE float64 }) float64 { return c.SE })
	}
}
