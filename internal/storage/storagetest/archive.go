package storagetest

import (
	"fmt"
	"testing"
	"time"

	"github.com/parley/parley/internal/queue"
	"github.com/parley/parley/internal/storage"
)

func archiveChecks() []check {
	return []check{
		{"WhatIsPutIsListed", archivePages},
		{"OnlyOverwriteReplacesAndNeverAnOutcome", archiveOverwrite},
		{"RequeuedEntryKeepsItsAgeAndIsNotListed", requeue},
	}
}

// ofEachKind returns four values whose names start with name.
func ofEachKind(name string, n int64, expires time.Time) []storage.Expiring {
	value := fmt.Sprintf("[%d, 0]", n)
	return []storage.Expiring{
		{Kind: storage.KindFollow, Name: name, Lane: "a}:b", Value: value, Expires: expires},
		{Kind: storage.KindOutcome, Name: name + "o", Value: value, Expires: expires},
		{Kind: storage.KindNote, Name: name + "n", Value: value, Expires: expires},
		{Kind: storage.KindSheet, Name: name, Counts: map[string]int64{value: 1<<53 + n}, Expires: expires},
	}
}

func archived(t *testing.T, b storage.Backend, want ...storage.Expiring) {
	t.Helper()
	index := func(into map[string]storage.Expiring) func([]storage.Expiring) error {
		return func(page []storage.Expiring) error {
			for _, v := range page {
				into[string(v.Kind)+" "+v.Name] = v
			}
			return nil
		}
	}
	got, wanted := map[string]storage.Expiring{}, map[string]storage.Expiring{}
	must(t, b.(storage.Archive).EachExpiring(t.Context(), index(got)))
	must(t, index(wanted)(want))
	equal(t, "values", got, wanted)
}

func inAnHour() time.Time { return time.Now().Add(time.Hour).Truncate(time.Second) }

func archivePages(t *testing.T, b storage.Backend) {
	names, expires := awkwardNames(), inAnHour()
	for len(names) <= storage.ArchivePage {
		names = append(names, fmt.Sprint("filler ", len(names)))
	}
	var values []storage.Expiring
	for i, name := range names {
		values = append(values, ofEachKind(name, int64(i), expires)...)
	}
	must(t, b.(storage.Archive).PutExpiring(t.Context(), values, false))
	archived(t, b, values...)
}

func archiveOverwrite(t *testing.T, b storage.Backend) {
	archive := b.(storage.Archive)
	first, second := ofEachKind("x", 1, inAnHour()), ofEachKind("x", 2, inAnHour().Add(time.Hour))
	must(t, archive.PutExpiring(t.Context(), first, false))
	must(t, archive.PutExpiring(t.Context(), second, false))
	archived(t, b, first...)
	must(t, archive.PutExpiring(t.Context(), second, true))
	archived(t, b, second[0], first[1], first[2], second[3])
}

func requeue(t *testing.T, b storage.Backend) {
	entry := queue.Entry{ID: "m", Payload: number(1), Age: time.Hour}
	admission, err := b.(storage.Archive).Requeue(t.Context(), queue.Offer{Lane: "l", Session: "s", Entry: entry, SessionDepth: 1, TotalDepth: 1})
	must(t, err)
	equal(t, "admission", admission, queue.Accepted)
	backlogs, err := b.Queue().Sessions(t.Context())
	must(t, err)
	equal(t, "age", backlogs[0].Entries[0].Age.Round(10*time.Minute), time.Hour)
	archived(t, b)
}
