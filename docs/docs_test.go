// Package docs_test runs the programs in the README and the manual.
package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/qrfit/qrfit/internal/testkit"
)

var (
	program = regexp.MustCompile("(?s)```go\n(.*?)```.*?```text\n(.*?)```")
	link    = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

func pages() map[string]string {
	texts := map[string]string{}
	for _, path := range append(testkit.Must(filepath.Glob("../*.md")), testkit.Must(filepath.Glob("*.md"))...) {
		texts[path] = strings.ReplaceAll(string(testkit.Must(os.ReadFile(path))), "\r\n", "\n")
	}
	return texts
}

// Each block of Go is a whole program, and the next block of text is its output.
func TestProgramsPrintWhatIsShown(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the Go tool")
	}
	for path, text := range pages() {
		found := program.FindAllStringSubmatch(text, -1)
		if len(found) != strings.Count(text, "```go\n") {
			t.Errorf("%s has a program without its output", path)
		}
		for i, match := range found {
			t.Run(fmt.Sprint(filepath.Base(path), "/", i+1), func(t *testing.T) {
				t.Parallel()
				source := filepath.Join(t.TempDir(), "main.go")
				if err := os.WriteFile(source, []byte(match[1]), 0o600); err != nil {
					t.Fatal(err)
				}
				if got, err := exec.Command("go", "run", source).CombinedOutput(); err != nil || string(got) != match[2] {
					t.Errorf("%v; printed\n%s\nwhere the page shows\n%s", err, got, match[2])
				}
			})
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, text := range pages() {
		for _, match := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestLsqLinksNoStatistics(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the Go tool")
	}
	imports := string(testkit.Must(exec.Command("go", "list", "-deps", "../lsq").Output()))
	if !strings.Contains(imports, "qrfit/mat") || regexp.MustCompile(`qrfit/(stats|cmd|internal/dist)`).MatchString(imports) {
		t.Errorf("lsq depends on\n%s", imports)
	}
}
