package sqlite

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/internal/test/fakes"
)

const childVariable = "SQLITE_TEST_CHILD_PATH"

func TestMain(m *testing.M) {
	if path := os.Getenv(childVariable); path != "" {
		fmt.Fprintln(os.Stderr, enqueueForever(path))
		os.Exit(1)
	}
	goleak.VerifyTestMain(m)
}

// enqueueForever is the child process. It offers the same IDs as its siblings,
// and prints those that it got accepted.
func enqueueForever(path string) error {
	fmt.Println("ready")
	if _, err := io.ReadAll(os.Stdin); err != nil {
		return err
	}
	ctx := context.Background()
	s, err := open(ctx, path)
	for n := 0; err == nil; n++ {
		for _, id := range []string{fmt.Sprint("shared ", n), fmt.Sprint(os.Getpid(), " ", n)} {
			var admission queue.Admission
			if admission, err = s.Queue().Enqueue(ctx, offer("a", id)); err != nil {
				break
			}
			if admission == queue.Accepted {
				fmt.Println(id)
			}
		}
	}
	return err
}

type child struct {
	*exec.Cmd
	start io.Closer
	lines *bufio.Scanner
}

func spawn(t *testing.T, path string) child {
	fakes.SkipIfShort(t, "child processes")
	program, err := os.Executable()
	expect.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+path), os.Stderr
	stdin, err := cmd.StdinPipe()
	expect.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it was killed
	c := child{cmd, stdin, bufio.NewScanner(stdout)}
	c.next(t)
	return c
}

func (c child) next(t *testing.T) string {
	t.Helper()
	if !c.lines.Scan() {
		t.Fatal("a child process stopped by itself")
	}
	return c.lines.Text()
}

func TestProcessesCreateShareAndAreKilledWithoutLoss(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "parley.db")
	children := []child{spawn(t, path), spawn(t, path), spawn(t, path), spawn(t, path)}
	for _, c := range children {
		expect.NoError(t, c.start.Close())
	}
	acknowledged := map[string]int{}
	for _, c := range children {
		for range 20 {
			acknowledged[c.next(t)]++
		}
		expect.NoError(t, c.Process.Kill())
		for c.lines.Scan() {
			acknowledged[c.lines.Text()]++
		}
	}

	s := openAt(t, path)
	backlogs, err := s.Queue().Sessions(t.Context())
	expect.NoError(t, err)
	stats, err := s.Queue().Stats(t.Context())
	expect.NoError(t, err)
	if len(backlogs) != 1 || len(backlogs[0].Entries) != stats.Entries {
		t.Fatalf("%d sessions disagree with %+v", len(backlogs), stats)
	}
	stored := map[string]int{}
	for _, entry := range backlogs[0].Entries {
		stored[entry.ID]++
	}
	for id, times := range acknowledged {
		if times != 1 || stored[id] != 1 {
			t.Errorf("%q was accepted %d times and stored %d times", id, times, stored[id])
		}
	}
}

func TestRacingOpensAllSucceed(t *testing.T) {
	for range 5 {
		path, opened := newPath(t), make(chan error)
		const racers = 6
		for range racers {
			go func() {
				s, err := Open(t.Context(), path)
				if err == nil {
					err = s.Close()
				}
				opened <- err
			}()
		}
		for range racers {
			if err := <-opened; err != nil {
				t.Error(err)
			}
		}
	}
}
