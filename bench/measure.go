package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/qrfit/qrfit/asm"
)

// A result is how long a route took, and what it found.
type result struct {
	Seconds float64
	Answer  []float64
}

// A call is what gets timed. It returns a function for its answer, which does not.
type call func() (answer func() []float64)

func given(answer []float64) func() []float64 { return func() []float64 { return answer } }

// best takes the fastest of at least three runs, or of one where a run takes
// seconds, as the peers' scripts do.
func best(run call) result { return bestWithin(run, 400*time.Millisecond) }

func bestWithin(run call, enough time.Duration) result {
	runtime.GC()
	var answer func() []float64
	fastest := math.Inf(1)
	for runs, start := 0, time.Now(); time.Since(start) < enough || runs < 3 && time.Since(start) < 2*time.Second; runs++ {
		before := time.Now()
		answer = run()
		fastest = min(fastest, time.Since(before).Seconds())
	}
	return result{fastest, answer()}
}

// A peer times its routes on the saved dataset.
type peer func(job string, d *dataset, threads int) map[string]result

// script returns the peer that is a program in one of the installed environments.
func script(label, program, file string) peer {
	return func(job string, d *dataset, threads int) map[string]result {
		command := exec.Command(filepath.Join(os.Getenv("PEERS"), program), filepath.Join("peers", file),
			job, fmt.Sprint(d.rows), fmt.Sprint(d.cols), fmt.Sprint(threads), dataFile())
		// Where these are set, they hold OpenBLAS to older kernels.
		command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
		command.Env = append(command.Env, fmt.Sprint("OPENBLAS_NUM_THREADS=", threads))
		// Let the peers reuse freed memory, as Go does, rather than fault it in on every call.
		command.Env = append(command.Env, "MALLOC_TRIM_THRESHOLD_=2000000000", "MALLOC_MMAP_THRESHOLD_=2000000000")
		if asm.Kernels() == "avx2" {
			// Those kernels can crash if they are left to find the size of a newer cache.
			command.Env = append(command.Env, "OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512")
		}
		command.Stderr = os.Stderr
		var routes map[string]result
		check(json.Unmarshal(must(command.Output()), &routes))
		labelled := map[string]result{}
		for route, r := range routes {
			labelled[strings.TrimSpace(label+" "+route)] = r
		}
		return labelled
	}
}

var (
	openBLAS = script("OpenBLAS", "openblas/bin/python", "peers.py")
	python   = script("", "openblas/bin/python", "peers.py")
	rscript  = script("R", "r/bin/Rscript", "peers.R")
)

// mkl sits out when the kernels are AVX2, for which the peer is OpenBLAS on its Haswell kernels.
func mkl(job string, d *dataset, threads int) map[string]result {
	if asm.Kernels() == "avx2" {
		return nil
	}
	return script("MKL", "mkl/bin/python", "peers.py")(job, d, threads)
}

// agree reports whether two answers match to eight digits of their largest element.
func agree(a, b []float64) bool {
	lo, hi := asm.Extremes(a)
	return len(a) > 0 && slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= 1e-8*max(-lo, hi) })
}
