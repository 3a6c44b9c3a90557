package main

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
)

// An output is a file that will be replaced once its new content is complete.
type output struct {
	name string      // as the user wrote it
	path string      // with links followed
	old  fs.FileInfo // nil if the file is new
}

// outputs makes sure, before the long work, that some files can be written. It skips empty names.
func outputs(input fs.FileInfo, names ...string) (files []*output, err error) {
	for _, name := range names {
		if name == "" {
			continue
		}
		o, err := newOutput(name, input)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(files, o.sameAs); i >= 0 {
			return nil, misusef("%s and %s are the same file", files[i].name, name)
		}
		files = append(files, o)
	}
	return files, nil
}

func newOutput(name string, input fs.FileInfo) (*output, error) {
	o := &output{name: name}
	o.old, _ = os.Stat(name) // any fault but absence shows again below
	switch {
	case os.SameFile(o.old, input):
		return nil, misusef("%s: this is the input, which is never overwritten; name another file", name)
	case o.old != nil && !o.old.Mode().IsRegular():
		return nil, misusef("%s: the output must be an ordinary file", name)
	}
	var err error
	if o.path, err = resolve(name); err == nil {
		err = o.probe()
	}
	return o, fileError(name+": cannot write", err)
}

// resolve follows links, so that a link stays and its target is replaced.
func resolve(name string) (string, error) {
	var absent string
	if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		name, absent = filepath.Split(name)
	}
	path, err := filepath.EvalSymlinks(cmp.Or(name, "."))
	return filepath.Join(path, absent), err
}

// sameAs works for files that do not exist yet.
func (o *output) sameAs(other *output) bool {
	folder, _ := os.Stat(filepath.Dir(o.path))
	otherFolder, _ := os.Stat(filepath.Dir(other.path))
	return os.SameFile(o.old, other.old) || os.SameFile(folder, otherFolder) && filepath.Base(o.path) == filepath.Base(other.path)
}

// probe tries the permissions of the file and of its folder, and leaves no trace.
func (o *output) probe() error {
	if o.old != nil {
		f, err := os.OpenFile(o.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		f.Close()
	}
	return o.withDraft(func(draft *os.File) error { return nil })
}

// withDraft creates a file beside the output, and removes it unless use renames
// it, even if the program is interrupted. Unlike os.CreateTemp, it leaves the
// permissions of a new file to the umask.
func (o *output) withDraft(use func(draft *os.File) error) error {
	const hangUp = syscall.Signal(1) // which not every system names
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, hangUp} {
		if runtime.GOARCH != "wasm" && !signal.Ignored(s) { // which has no signals, and panics if asked
			signal.Notify(interrupts, s)
		}
	}
	mode := fs.FileMode(0o666)
	if o.old != nil {
		mode = 0o600
	}
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(o.path), ".lsqdemo-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	var caught os.Signal
	if err == nil {
		done := make(chan error, 1)
		go func() { done <- use(draft) }()
		select {
		case err = <-done:
		case caught = <-interrupts:
		}
		draft.Close()
		os.Remove(draft.Name())
	}
	signal.Stop(interrupts)
	if len(interrupts) > 0 {
		caught = <-interrupts
	}
	if number, ok := caught.(syscall.Signal); ok {
		os.Exit(128 + int(number)) // as a shell reports it
	}
	return err
}

// replace gives the file what write writes, or leaves it as it was.
func (o *output) replace(write writer) error {
	return fileError(o.name+": cannot write", o.withDraft(func(draft *os.File) error {
		buffer := bufio.NewWriter(draft)
		err := cmp.Or(write(buffer), buffer.Flush())
		if err == nil && o.old != nil {
			err = draft.Chmod(o.old.Mode().Perm())
		}
		if err = cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
			return err
		}
		return os.Rename(draft.Name(), o.path)
	}))
}
