// Package pdf reads PDFs with PDFium, which runs as WebAssembly: it can reach
// no file, and neither a crash nor a runaway allocation gets out of it.
package pdf

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sync/semaphore"

	"github.com/parley/parley/internal/document/extract"
)

const maxMemoryMiB = 192

// Engine compiles PDFium when it is first needed, and lets it go when idle.
type Engine struct {
	idleTime     time.Duration
	memory       *semaphore.Weighted
	compileShare int64

	mu      sync.Mutex
	current *compilation
	holders int
	idle    *time.Timer
}

// compilation's pool and err may be read once done is closed.
type compilation struct {
	done chan struct{}
	pool pdfium.Pool
	err  error
}

// NewEngine returns an Engine that takes compileShare of memory while it compiles.
func NewEngine(idleTime time.Duration, memory *semaphore.Weighted, compileShare int64) *Engine {
	return &Engine{idleTime: idleTime, memory: memory, compileShare: compileShare}
}

// Hold waits until PDFium is compiled, and keeps it until done is called. The
// caller must hold no share of the Engine's memory yet.
func (e *Engine) Hold(ctx context.Context) (done func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e.mu.Lock()
	e.holders++
	if e.current == nil {
		// The compilation is a holder too, since it goes on if the caller gives up.
		e.holders++
		e.current = &compilation{done: make(chan struct{})}
		go e.compile(e.current)
	}
	c := e.current
	e.mu.Unlock()
	select {
	case <-c.done:
		err = c.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		e.letGo()
		return nil, err
	}
	return e.letGo, nil
}

func (e *Engine) letGo() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.holders--
	if e.idle != nil {
		e.idle.Stop()
	}
	if e.holders == 0 {
		e.idle = time.AfterFunc(e.idleTime, e.Release)
	}
}

// Release frees PDFium unless it is in use. The next Hold compiles it again.
func (e *Engine) Release() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.holders > 0 || e.current == nil {
		return
	}
	e.idle.Stop()
	if e.current.pool != nil {
		_ = e.current.pool.Close() // fails only if closed before
	}
	e.current = nil
	runtime.GC() // runs the finalizers that unmap the machine code
	debug.FreeOSMemory()
}

func (e *Engine) compile(c *compilation) {
	defer close(c.done)
	defer e.letGo()
	defer func() {
		if failure := recover(); failure != nil {
			c.err = fmt.Errorf("start the PDF reader: %v", failure)
		}
	}()
	c.err = e.memory.Acquire(context.Background(), e.compileShare)
	if c.err != nil {
		return
	}
	defer e.memory.Release(e.compileShare)
	defer debug.FreeOSMemory()
	defer collectOften()()
	const pagesPerMiB = 16
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemoryMiB * pagesPerMiB).
		WithCloseOnContextDone(true)
	pool, err := webassembly.Init(webassembly.Config{
		MaxTotal:      -1, // the caller bounds how many are read at once
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // without this, the library mounts "/"
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
	if err != nil {
		c.err = fmt.Errorf("start the PDF reader: %w", err)
	}
	c.pool = pool
}

// collectOften keeps the heap near what is live until stop is called. The
// collector would let it double, and its settings belong to the whole process.
func collectOften() (stop func()) {
	const step = 24 << 20
	done := make(chan struct{})
	go func() {
		allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		ticks := time.Tick(20 * time.Millisecond)
		var collectedAt uint64
		for {
			select {
			case <-done:
				return
			case <-ticks:
			}
			metrics.Read(allocated)
			if now := allocated[0].Value.Uint64(); now-collectedAt > step {
				collectedAt = now
				debug.FreeOSMemory()
			}
		}
	}()
	return func() { close(done) }
}

// Read reads a PDF in a fresh instance, and returns up to scans of its scanned
// pages as images. Call it between Hold and done.
func (e *Engine) Read(ctx context.Context, content []byte, scans int) (extract.Content, error) {
	e.mu.Lock()
	pool := e.current.pool
	e.mu.Unlock()
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return extract.Content{}, fmt.Errorf("start the PDF reader: %w", err)
	}
	// Kill also interrupts a running call. It fails only if called twice.
	kill := sync.OnceFunc(func() { _ = instance.Kill() })
	defer kill()
	defer context.AfterFunc(ctx, kill)()
	f := file{pdfium: instance, scansLeft: scans}
	return f.read(ctx, content)
}
