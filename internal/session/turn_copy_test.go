package session

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// The turn is filled by reflection, so that a field which is added later is held to this too.
func TestReadersOfACachedTurnShareNoMemory(t *testing.T) {
	var turn Turn
	fill(reflect.ValueOf(&turn).Elem(), 0)
	entry, err := json.Marshal(turn)
	if err != nil {
		t.Fatal(err)
	}
	tail, err := newTailCache().decode(&View{Length: 1}, []json.RawMessage{entry}, decodedTail{})
	if err != nil {
		t.Fatal(err)
	}
	cached, copied := tail.turns[0].Turn, tail.copies()[0]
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
