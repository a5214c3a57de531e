package redis

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/queue"
)

var _ store.Archive = (*backend)(nil)

var (
	readExpiringScript   = script("expiring_read")
	restoreFollowScript  = script("follow_restore")
	restoreOutcomeScript = script("outcome_restore")
	restoreSheetScript   = script("sheet_restore")

	globCharacter = regexp.MustCompile(`[*?[\]\\]`)
	// The keys to archive, less the prefix: a kind and a name, or a sheet's name.
	expiringKey = regexp.MustCompile(`(?s)^:\{(?:queue\}:(id|note|follows):(.*)|sheet:([^}]*)\}:counts)$`)
)

type visitor = func([]store.Expiring) error

// unread is a value that is still to be completed from its key.
type unread struct {
	key   string
	value store.Expiring
}

func (s *backend) Requeue(ctx context.Context, offer queue.Offer) (queue.Admission, error) {
	return workQueue{s.database}.enqueue(ctx, offer, offer.Entry.Age)
}

func (s *backend) EachExpiring(ctx context.Context, visit visitor) error {
	masters, err := s.masters(ctx)
	if err != nil {
		return failed("list what expires", err)
	}
	pattern := globCharacter.ReplaceAllString(s.prefix, `\$0`) + ":{*"
	for _, master := range masters {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			var keys []string
			if keys, cursor, err = master.Scan(ctx, cursor, pattern, store.ArchivePage).Result(); err != nil {
				return failed("list what expires", err)
			}
			for page := range slices.Chunk(keys, store.ArchivePage) {
				if err := s.visitKeys(ctx, page, visit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *backend) visitKeys(ctx context.Context, keys []string, visit visitor) error {
	var values []unread
	for _, key := range keys {
		switch match := expiringKey.FindStringSubmatch(key[len(s.prefix):]); {
		case match == nil:
		case match[1] == "id":
			values = append(values, unread{key, store.Expiring{Kind: store.KindOutcome, Name: match[2]}})
		case match[1] == "note":
			values = append(values, unread{key, store.Expiring{Kind: store.KindNote, Name: match[2]}})
		case match[1] == "follows":
			if err := s.visitFollows(ctx, match[2], visit); err != nil {
				return err
			}
		default:
			values = append(values, unread{key, store.Expiring{Kind: store.KindSheet, Name: tagUnescaper.Replace(match[3]), Counts: map[string]int64{}}})
		}
	}
	return s.visitValues(ctx, values, visit)
}

// visitFollows pages by time, since ranks shift while the bot runs.
func (s *backend) visitFollows(ctx context.Context, lane string, visit visitor) error {
	span := goredis.ZRangeArgs{Key: s.queueTag().named("follows", lane), ByScore: true, Start: 0, Stop: "+inf", Count: store.ArchivePage}
	for {
		members, err := s.client.ZRangeArgsWithScores(ctx, span).Result()
		if err != nil || len(members) == 0 {
			return failed("list follows", err)
		}
		var values []unread
		for _, member := range members {
			name, stored := member.Member.(string), int64(member.Score)
			key := s.queueTag().named("follow", name)
			values = append(values, unread{key, store.Expiring{Kind: store.KindFollow, Name: name, Lane: lane, Expires: time.UnixMicro(stored).Add(queue.FollowMemory)}})
			if span.Start != stored {
				span.Start = stored
				span.Offset = 0
			}
			span.Offset++
		}
		if err := s.visitValues(ctx, values, visit); err != nil {
			return err
		}
	}
}

// visitValues completes the values from their keys, and visits those still there.
func (s *backend) visitValues(ctx context.Context, values []unread, visit visitor) error {
	pipe := s.client.Pipeline()
	reads := make([]*goredis.Cmd, len(values))
	for i, v := range values {
		reads[i] = readExpiringScript.Eval(ctx, pipe, []string{v.key})
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return failed("read what expires", err)
	}
	var page []store.Expiring
	for i, v := range values {
		r := replyTo(reads[i])
		if r.more() {
			page = append(page, r.expiring(v.value))
		}
		if r.err != nil {
			return failed("read what expires", r.err)
		}
	}
	if len(page) == 0 {
		return nil
	}
	return visit(page)
}

// expiring reads into v what expiring_read.lua wrote.
func (r *reply) expiring(v store.Expiring) store.Expiring {
	// A follow has its time already, to the microsecond that orders it.
	if expires := time.UnixMilli(r.int64()); v.Expires.IsZero() {
		v.Expires = expires
	}
	switch v.Kind {
	case store.KindSheet:
		for r.more() {
			name := r.text()
			v.Counts[name] = r.int64()
		}
	case store.KindOutcome:
		v.Value = rememberedOutcome(r.text())
	default:
		v.Value = r.text()
	}
	return v
}

// rememberedOutcome takes OUTCOME from "CALL ADMISSION OUTCOME".
func rememberedOutcome(remembered string) string {
	_, rest, _ := strings.Cut(remembered, " ")
	_, outcome, _ := strings.Cut(rest, " ")
	return outcome
}

func (s *backend) PutExpiring(ctx context.Context, values []store.Expiring, overwrite bool) error {
	pipe := s.client.Pipeline()
	t := s.queueTag()
	for _, v := range values {
		switch v.Kind {
		case store.KindFollow:
			restoreFollowScript.Eval(ctx, pipe, []string{t.named("follow", v.Name), t.named("follows", v.Lane)},
				overwrite, v.Name, v.Value, v.Expires.UnixMicro(), queue.FollowMemory.Milliseconds())
		case store.KindOutcome:
			restoreOutcomeScript.Eval(ctx, pipe, []string{t.named("id", v.Name)}, "restore accepted "+v.Value, v.Expires.UnixMilli())
		case store.KindNote:
			restoreOutcomeScript.Eval(ctx, pipe, []string{t.named("note", v.Name)}, v.Value, v.Expires.UnixMilli())
		case store.KindSheet:
			argv := args{overwrite, v.Expires.UnixMilli()}
			for name, count := range v.Counts {
				argv = append(argv, name, count)
			}
			restoreSheetScript.Eval(ctx, pipe, []string{s.tag("sheet", v.Name).key("counts")}, packed(argv)...)
		}
	}
	_, err := pipe.Exec(ctx)
	return failed("restore what expires", err)
}
