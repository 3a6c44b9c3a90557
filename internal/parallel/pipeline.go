package parallel

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Stage is one task of a [Pipeline]: a rising series of steps, each of which
// must follow the same step of the task before. A nil Stage has none before it.
type Stage struct {
	step   atomic.Int64 // the last one finished
	before *Stage
	_      [48]byte // a cache line to itself
}

// Passed reports whether an earlier call finished the step. Steps are positive.
func (s *Stage) Passed(step int64) bool { return s != nil && s.step.Load() >= step }

// Finish lets the next task take the step.
func (s *Stage) Finish(step int64) {
	if s != nil {
		s.step.Store(step)
	}
}

// patience is many steps long, and a small part of a time slice.
const patience = 50 * time.Microsecond

// Await reports whether the step may be taken. It spins, since a step is over
// sooner than a thread can sleep and wake, but gives up on a task that stands still.
func (s *Stage) Await(step int64) bool {
	if s == nil || s.before == nil || s.before.Passed(step) {
		return true
	}
	for seen, since := int64(-1), time.Now(); ; {
		switch reached := s.before.step.Load(); {
		case reached >= step:
			return true
		case reached > seen:
			seen, since = reached, time.Now()
		case time.Since(since) > patience:
			return false
		}
	}
}

// Pipeline runs n tasks, several at once and each a step behind the one before.
// When Await fails, run returns false and is later called again for that task.
//
// A wait fails when the thread ahead has lost its core. The waiting worker then
// leaves its task to the others and rests, twice as long each time. So on a busy
// machine one worker soon does nearly everything, and waits for nobody.
func Pipeline(n, workers int, run func(i int, s *Stage) (finished bool)) {
	p := pipeline{stages: make([]Stage, n), awake: min(n, workers), done: make(chan struct{})}
	for i := 1; i < n; i++ {
		p.stages[i].before = &p.stages[i-1]
	}
	p.unfinished.Store(int64(n))
	for range p.awake - 1 {
		go p.work(run)
	}
	if n > 0 {
		p.work(run)
		<-p.done
	}
}

type pipeline struct {
	stages     []Stage
	unfinished atomic.Int64
	done       chan struct{}

	lock  sync.Mutex
	next  int   // the first task that nobody has started
	left  []int // tasks that were given up, in order
	awake int   // workers that will look for another task
}

func (p *pipeline) work(run func(i int, s *Stage) bool) {
	rest := 16 * patience
	for i, ok := p.take(); ok; i, ok = p.take() {
		if run(i, &p.stages[i]) {
			p.stages[i].Finish(math.MaxInt64)
			if p.unfinished.Add(-1) == 0 {
				close(p.done)
			}
			rest -= (rest - 16*patience) / 16 // a rare stall is soon forgotten
		} else if p.leave(i) {
			select {
			case <-p.done:
			case <-time.After(rest):
			}
			rest *= 2
			p.lock.Lock()
			p.awake++
			p.lock.Unlock()
		}
	}
}

// take returns the first task that is neither finished nor running.
func (p *pipeline) take() (i int, ok bool) {
	p.lock.Lock()
	defer p.lock.Unlock()
	switch {
	case len(p.left) > 0:
		i, p.left = p.left[0], p.left[1:]
	case p.next < len(p.stages):
		i = p.next
		p.next++
	default:
		p.awake--
		return 0, false
	}
	return i, true
}

// leave gives up a task, and reports whether the worker may rest: the last may not.
func (p *pipeline) leave(i int) (rest bool) {
	p.lock.Lock()
	defer p.lock.Unlock()
	at, _ := slices.BinarySearch(p.left, i)
	p.left = slices.Insert(p.left, at, i)
	if p.awake == 1 {
		return false
	}
	p.awake--
	return true
}
