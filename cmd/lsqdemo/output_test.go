package main

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/qrfit/qrfit/internal/testkit"
)

// existing creates a file in a folder of its own.
func existing(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// untouched checks a file's text, and that nothing is left beside it.
func untouched(t *testing.T, path, text string) {
	t.Helper()
	if files := testkit.Must(os.ReadDir(filepath.Dir(path))); contents(path) != text || len(files) != 1 {
		t.Errorf("the file holds %q, in a folder of %v", contents(path), files)
	}
}

func TestPlots(t *testing.T) {
	text := strings.NewReplacer("sales", "<y>", "area", "a&b").Replace(contents(shops))
	for command, label := range map[string]string{"fit": ">Fir<", "screen": "a&amp;b", "select": "a&amp;b"} {
		path := existing(t, "plot.SVG", "old")
		got := lsqdemo(text, command, "-", "-y", "<y>", "-plot", path).succeeded(t)
		if want := lsqdemo(text, command, "-", "-y", "<y>").stdout; got != want {
			t.Errorf("-plot changes the result to\n%s\nfrom\n%s", got, want)
		}
		holds(t, contents(path), "<svg", "&lt;y&gt;", label)
		if err := xml.Unmarshal([]byte(contents(path)), new(struct{})); err != nil {
			t.Error(err)
		}
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := existing(t, "model.json", "old")
	lsqdemo("y,x\n1,inf\n", "fit", "-", "-y", "y", "-save", path).failed(t, exitFailure)
	err := testkit.Must(newOutput(path, nil)).replace(func(w io.Writer) error {
		io.WriteString(w, strings.Repeat("half", 5000))
		return errors.New("no space")
	})
	if err == nil {
		t.Error("the failure is lost")
	}
	untouched(t, path, "old")
}

// The test runs itself, to have a process that can be interrupted.
func TestInterruptLeavesNoDraft(t *testing.T) {
	const variable = "LSQDEMO_TEST_OUTPUT"
	if path := os.Getenv(variable); path != "" {
		testkit.Must(newOutput(path, nil)).replace(func(io.Writer) error {
			testkit.Must(os.FindProcess(os.Getpid())).Signal(syscall.SIGTERM)
			time.Sleep(time.Minute)
			return nil
		})
		return
	}
	if testing.Short() || runtime.GOOS == "windows" || runtime.GOARCH == "wasm" {
		t.Skip("needs processes and signals")
	}
	path := existing(t, "model.json", "old")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	if err := child.Run(); child.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) {
		t.Errorf("the process ends with %v", err)
	}
	untouched(t, path, "old")
}

func TestOutputsAreCheckedBeforeReading(t *testing.T) {
	path := existing(t, "file.json", contents(shops))
	folder := filepath.Dir(path)
	fit := func(flags ...string) outcome {
		return lsqdemo("", append([]string{"fit", path, "-y", "absent"}, flags...)...)
	}
	fit("-save", folder+"/./file.json").failed(t, exitMisuse, "never overwritten")
	fit("-save", folder+"/absent/new.json").failed(t, exitFailure, "absent/new.json: cannot write")
	if _, err := newOutput(folder, nil); !errors.As(err, new(misuse)) {
		t.Errorf("writing over a folder gives %v", err)
	}
	if _, err := outputs(nil, folder+"/new", "", folder+"/./new"); !errors.As(err, new(misuse)) {
		t.Errorf("writing one file twice gives %v", err)
	}

	stdin := testkit.Must(os.Open(path))
	defer stdin.Close()
	if status := run([]string{"fit", "-", "-y", "sales", "-save", path}, stdin, io.Discard, io.Discard); status != exitMisuse {
		t.Errorf("saving over standard input gives the status %d", status)
	}
	untouched(t, path, contents(shops))
}

func TestReplacingKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" || runtime.GOOS == "wasip1" {
		t.Skip("needs Unix permissions")
	}
	path, link := existing(t, "model.json", "old"), filepath.Join(t.TempDir(), "link.json")
	if err := errors.Join(os.Chmod(path, 0o664), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	lsqdemo("", "fit", shops, "-y", "sales", "-save", link).succeeded(t)
	holds(t, contents(path), "lsqdemo.model")
	if mode := testkit.Must(os.Stat(path)).Mode(); mode != 0o664 {
		t.Errorf("the mode is %v", mode)
	}
}
