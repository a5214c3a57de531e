package bench

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// words is the body of each answer, a chunk apiece.
var words = strings.SplitAfter(strings.Repeat("This is **one** sentence of an ordinary answer to read. ", 5), " ")

var questionNumber = regexp.MustCompile(`Please answer question (\d+)`)

// question is one message to the bot. Its answer ends with its number.
type question struct {
	number, thread string
	sent           time.Time
}

func (p *bot) newQuestion(thread string) question {
	p.asked++
	return question{number: strconv.Itoa(p.asked), thread: thread}
}

func (p *bot) send(q question) question {
	q.sent = time.Now()
	q.thread = p.mention(q.thread, "Please answer question "+q.number)
	return q
}

// answer plays the model, and calls pause between words. It also writes summaries.
func (p *bot) answer(call *fakemodel.Call, pause func()) {
	number := "none"
	if match := questionNumber.FindStringSubmatch(call.Request.LastUser()); match != nil {
		number = match[1]
	}
	p.arrived.Store(number, time.Now())
	for _, word := range words {
		call.Text(word)
		pause()
	}
	call.Text("That answers " + number + ".")
}

func (p *bot) answered(q question) bool {
	return strings.Contains(p.latest(q.thread), "That answers "+q.number+".")
}

// converse holds so many turns in each thread, all threads at once, each question
// after the answer to the last. It opens the threads that are "", and returns all.
func (p *bot) converse(threads []string, turns int) []string {
	open, left := make([]question, len(threads)), make([]int, len(threads))
	for i, thread := range threads {
		open[i], left[i] = p.send(p.newQuestion(thread)), turns
	}
	for range len(threads) * turns {
		next := -1
		p.Wait("an answer", func() bool {
			// The thread that is furthest behind comes first, so that none starves.
			for i, q := range open {
				if left[i] > 0 && (next < 0 || left[i] > left[next]) && p.answered(q) {
					next = i
				}
			}
			return next >= 0
		})
		if left[next]--; left[next] > 0 {
			open[next] = p.send(p.newQuestion(open[next].thread))
		}
	}
	opened := make([]string, len(open))
	for i, q := range open {
		opened[i] = q.thread
	}
	return opened
}

// conversations is how many threads talk at once.
const conversations = 20

func newThreads() []string { return make([]string, conversations) }

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100].Seconds() * 1000
}

// each runs a measure once for each platform and store. The measure sets its own
// amount of work, so b.N and the time of the whole mean nothing.
func each(b *testing.B, platforms []string, measure func(b *testing.B, platform, store string)) {
	for _, platform := range platforms {
		for _, store := range stores {
			b.Run(platform+"/"+store, func(b *testing.B) {
				measure(b, platform, store)
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
