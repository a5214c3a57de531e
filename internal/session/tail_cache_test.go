package session

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

func TestACachedTailFollowsTheStoredBytes(t *testing.T) {
	cache := newTailCache()
	at := Address{Session: "s"}
	for _, want := range [][]string{{"a", "b"}, {"b", "c"}, {"b", "edited"}, {"b", "b"}} {
		var entries []json.RawMessage
		for _, notice := range want {
			entries = append(entries, json.RawMessage(`{"id":"same","notice":"`+notice+`"}`))
		}
		turns, err := cache.decode(at, entries)
		if err != nil || len(turns) != 2 || turns[0].Notice != want[0] || turns[1].Notice != want[1] {
			t.Errorf("got %+v, %v; want the notices %v", turns, err, want)
		}
	}
}

// The turn is filled by reflection, so that a field which is added later is held to this too.
func TestReadersOfACachedTurnShareNoMemory(t *testing.T) {
	var turn Turn
	fill(reflect.ValueOf(&turn).Elem(), 0)
	entry, err := json.Marshal(turn)
	if err != nil {
		t.Fatal(err)
	}
	turns, err := newTailCache().decode(Address{Session: "s"}, []json.RawMessage{entry, entry})
	if err != nil {
		t.Fatal(err)
	}
	cached := turns[0]
	copied := copyOf(&cached)
	if !copied.Equal(cached) || len(cached.Messages) == 0 {
		t.Fatalf("got %+v, want %+v", copied, cached)
	}
	expectApart(t, "Turn", reflect.ValueOf(cached), reflect.ValueOf(copied))
}

func fill(v reflect.Value, depth int) {
	if depth > 8 || !v.CanSet() {
		return
	}
	switch {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(`{}`))
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth+1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), depth+1)
	case v.Kind() == reflect.Map:
		key := reflect.New(v.Type().Key()).Elem()
		value := reflect.New(v.Type().Elem()).Elem()
		fill(key, depth+1)
		fill(value, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), depth+1)
		}
	}
}

func expectApart(t *testing.T, path string, a, b reflect.Value) {
	t.Helper()
	kind := a.Kind()
	if kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map {
		if a.IsNil() {
			return
		}
		if a.Pointer() == b.Pointer() {
			t.Errorf("%s is shared", path)
			return
		}
	}
	switch {
	case kind == reflect.Pointer:
		expectApart(t, path, a.Elem(), b.Elem())
	case kind == reflect.Slice:
		expectApart(t, path, a.Index(0), b.Index(0))
	case kind == reflect.Map:
		for _, key := range a.MapKeys() {
			expectApart(t, path, a.MapIndex(key), b.MapIndex(key))
		}
	case kind == reflect.Struct && a.Type() != reflect.TypeFor[time.Time]():
		for i := range a.NumField() {
			expectApart(t, path+"."+a.Type().Field(i).Name, a.Field(i), b.Field(i))
		}
	}
}
