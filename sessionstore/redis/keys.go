package redis

import (
	"strings"

	goredis "github.com/redis/go-redis/v9"
)

// database is the part of a Redis that lies under one prefix.
type database struct {
	client goredis.UniversalClient
	prefix string
}

// tag is the start of the keys that share a cluster slot.
type tag string

func (t tag) key(kind string) string         { return string(t) + kind }
func (t tag) named(kind, name string) string { return string(t) + kind + ":" + name }

var (
	tagEscaper   = strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D")
	tagUnescaper = strings.NewReplacer("%25", "%", "%7B", "{", "%7D", "}")
)

func (d database) tag(kind, name string) tag {
	return tag(d.prefix + ":{" + kind + ":" + tagEscaper.Replace(name) + "}:")
}

func (d database) storeTag() tag { return tag(d.prefix + ":{store}:") }
func (d database) queueTag() tag { return tag(d.prefix + ":{queue}:") }

// lexRange returns the bounds, as ZRANGE BYLEX takes them, of the members that
// start with prefix and lie strictly between above and below. An empty string
// sets no bound.
func lexRange(prefix, above, below string) (low, high string) {
	low = "[" + prefix
	if above != "" && above >= prefix {
		low = "(" + above
	}
	end := pastPrefix(prefix)
	if below != "" && (end == "" || below < end) {
		end = below
	}
	if end == "" {
		return low, "+"
	}
	return low, "(" + end
}

// pastPrefix returns the first string that sorts after all those with the
// prefix, or "" if there is none.
func pastPrefix(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return prefix[:i] + string([]byte{prefix[i] + 1})
		}
	}
	return ""
}
