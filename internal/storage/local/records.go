package local

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/parley/parley/internal/storage"
)

type records struct {
	mu     sync.Mutex
	tables map[string]*sortedMap[storage.Record] // none is empty
}

func (r *records) table(name string) *sortedMap[storage.Record] {
	if table := r.tables[name]; table != nil {
		return table
	}
	return &sortedMap[storage.Record]{}
}

func (r *records) Get(_ context.Context, keys ...storage.Key) ([]storage.Record, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found := make([]storage.Record, len(keys))
	for i, key := range keys {
		stored := r.table(key.Table).values[key.Name]
		found[i] = storage.Record{Name: key.Name, Version: stored.Version, Value: slices.Clone(stored.Value)}
	}
	return found, nil
}

func (r *records) Write(_ context.Context, name string, changes ...storage.Change) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	table := r.table(name)
	for _, change := range changes {
		if change.Version != storage.AnyVersion && change.Version != table.values[change.Name].Version {
			return storage.ErrConflict
		}
	}
	for _, change := range changes {
		if change.Value == nil {
			table.remove(change.Name)
			continue
		}
		version := table.values[change.Name].Version + 1
		table.set(change.Name, storage.Record{Name: change.Name, Version: version, Value: slices.Clone(change.Value)})
	}
	if r.tables[name] = table; len(table.names) == 0 {
		delete(r.tables, name)
	}
	return nil
}

func (r *records) Scan(_ context.Context, table string, span storage.Span) ([]storage.Record, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	page := r.table(table).page(span)
	for i := range page {
		page[i].Value = slices.Clone(page[i].Value)
	}
	return page, nil
}

func (r *records) Tables(context.Context) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.tables)), nil
}
