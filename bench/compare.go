package main

import (
	"fmt"
	"log"
	"maps"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/qrfit/qrfit/asm"
)

// A row is one shape of one job on some threads.
type row struct {
	job
	shape
	threads int
	ours    [2]float64 // seconds, by rows and by columns
	routes  map[string]result
}

// compare times the jobs whose name and shape match only, and prints a table.
func compare(only *regexp.Regexp, threadCounts []int) (rows []row) {
	machine := map[int]limits{}
	for _, threads := range threadCounts {
		machine[threads] = measureLimits(threads)
		fmt.Printf("Kernels %s on %d thread(s): FMA peak %.0f GFLOP/s, memory %.0f GB/s.\n",
			asm.Kernels(), threads, machine[threads].flops/1e9, machine[threads].bytes/1e9)
	}
	fmt.Println("\n| call | shape | threads | ms, by rows | ms, by columns | fastest peer | its ms | ratio | vs normal equations | vs gonum | FMA peak | memory |")
	fmt.Println("|---|---|--:|--:|--:|---|--:|--:|--:|--:|--:|--:|")
	for _, j := range slices.Concat(jobs, everydayJobs) {
		for _, s := range j.shapes {
			if !only.MatchString(fmt.Sprintf("%s %dx%d", j.name, s.rows, s.cols)) {
				continue
			}
			d := generate(s, j.correlation, j.missing)
			d.save()
			for _, threads := range threadCounts {
				if j.threads != 0 && j.threads != threads {
					continue
				}
				r := measure(j, s, d, threads)
				fmt.Println(r.format(machine[threads]))
				rows = append(rows, r)
			}
		}
	}
	return rows
}

func measure(j job, s shape, d *dataset, threads int) row {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	r := row{job: j, shape: s, threads: threads, routes: map[string]result{}}
	for _, p := range j.peers {
		maps.Copy(r.routes, p(j.name, d, threads))
	}
	for order, x := range d.orders {
		ours := best(j.ours(x, d.y))
		r.ours[order] = ours.Seconds
		for route, theirs := range r.routes {
			if !agree(ours.Answer, theirs.Answer) {
				log.Panicf("%s, %v: %s disagrees\nours   %.10g\ntheirs %.10g", j.title, s, route, ours.Answer, theirs.Answer)
			}
		}
	}
	return r
}

// slower returns our time in the worse of the two storage orders.
func (r row) slower() float64 { return max(r.ours[0], r.ours[1]) }

// The normal equations and gonum are reported apart from the other peers.
const (
	others = ""
	normal = "normal equations"
)

// fastest returns the quickest route of a kind, or +Inf seconds.
func (r row) fastest(kind string) (name string, seconds float64) {
	seconds = math.Inf(1)
	for route, result := range r.routes {
		apart := strings.Contains(route, normal) || route == "gonum"
		if result.Seconds < seconds && (kind == others && !apart || kind != others && strings.Contains(route, kind)) {
			name, seconds = route, result.Seconds
		}
	}
	return name, seconds
}

func (r row) format(machine limits) string {
	ratio := func(kind string) string {
		if name, seconds := r.fastest(kind); name != "" {
			return digits(seconds / r.slower())
		}
		return ""
	}
	name, seconds := r.fastest(others)
	n, p, peak := float64(r.rows), float64(r.cols), ""
	if r.flops != nil && machine.flops > 0 {
		peak = fmt.Sprintf("%.0f%%", 100*r.flops(n, p)/r.slower()/machine.flops)
	}
	return "| " + strings.Join([]string{
		r.title, r.shape.String(), fmt.Sprint(r.threads), digits(1e3 * r.ours[0]), digits(1e3 * r.ours[1]), name, digits(1e3 * seconds),
		ratio(others), ratio(normal), ratio("gonum"), peak, fmt.Sprintf("%.0f%%", 100*8*n*(p+1)/r.slower()/machine.bytes),
	}, " | ") + " |"
}

func (s shape) String() string { return grouped(s.rows) + " × " + grouped(s.cols) }

func grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// digits formats x to three digits, without an exponent.
func digits(x float64) string {
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(x)))), x)
}
