package app

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// largeHeap is the live heap of several hundred slow answers, or of a few large files.
	largeHeap = 24 << 20
	// Go lets the heap double before it collects. That is cheap for a small heap, where collecting
	// sooner costs much CPU time. For a large one it would be a third of the process's memory.
	smallHeapPercent, largeHeapPercent = 100, 25
	heapCheckInterval                  = 250 * time.Millisecond
)

// PaceCollector has Go collect garbage sooner while the heap is large, until ctx ends. It takes the
// place of GOGC for the whole process.
func PaceCollector(ctx context.Context) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(heapCheckInterval)
	defer ticker.Stop()
	for current := smallHeapPercent; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(live)
		wanted := smallHeapPercent
		if live[0].Value.Uint64() > largeHeap {
			wanted = largeHeapPercent
		}
		if wanted != current { // setting it stops the world
			debug.SetGCPercent(wanted)
			current = wanted
		}
	}
}
