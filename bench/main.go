// Bench times qrfit beside OpenBLAS, MKL, NumPy, statsmodels, R and gonum on the
// same data, checks that the answers agree, and prints the ratios as Markdown.
// Start it through the script run, which installs the peers.
package main

import (
	"flag"
	"log"
	"os"
	"regexp"
)

func main() {
	only := flag.String("only", "", "time the jobs that match this `pattern`, such as 'solve 1000x|screen'")
	threads := flag.Int("threads", 0, "use this many threads, rather than 1 and then 2")
	chartPath := flag.String("chart", "", "draw lsq.Solve's ratios into this PNG `file`")
	sweep := flag.Bool("cliffs", false, "compare qrfit with itself on awkward shapes and data")
	nistFolder := flag.String("nist", "", "count correct digits on the NIST .dat files in this `folder`")
	flag.Parse()
	workFolder = must(os.MkdirTemp("", "qrfit-bench"))
	defer os.RemoveAll(workFolder)
	switch {
	case *nistFolder != "":
		accuracy(*nistFolder)
	case *sweep:
		cliffs()
	default:
		counts := []int{1, 2}
		if *threads > 0 {
			counts = []int{*threads}
		}
		if rows := compare(must(regexp.Compile(*only)), counts); *chartPath != "" {
			chart(rows, *chartPath)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
