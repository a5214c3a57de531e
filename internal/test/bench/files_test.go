package bench

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

const (
	// filesCeilingMiB is what docs/performance.md promises.
	filesCeilingMiB = 512
	// imagePause is how long the model takes over a request with images.
	imagePause = 2 * time.Second
)

// BenchmarkFiles has 20 threads each send two images of 10 MiB at once.
// Then each follows up in words, which loads those images again. It fails if an image
// does not reach the model, or the bot's memory passes the ceiling.
func BenchmarkFiles(b *testing.B) {
	each(b, platforms[:1], func(b *testing.B, platform, store string) {
		f := newFilesRun(b, platform, store, conversations)
		f.round("first", 2, 2)
		f.round("follow-up", 0, 2)
	})
}

// BenchmarkLargestTurns goes on until each turn has two new images and four earlier
// ones. Few such turns run at a time, so a few threads will do.
func BenchmarkLargestTurns(b *testing.B) {
	each(b, platforms[:1], func(b *testing.B, platform, store string) {
		f := newFilesRun(b, platform, store, 5)
		f.round("first", 2, 2)
		f.round("second", 2, 4)
		f.round("third", 2, 6)
	})
}

// filesRun is a bot on Slack with threads in which images are shared.
type filesRun struct {
	bot     *bot
	slack   *slackChat
	model   *imageCounter
	image   fakeslack.File
	threads []string
}

func newFilesRun(b *testing.B, platform, store string, threads int) *filesRun {
	f := &filesRun{bot: newBot(b, platform, store), model: &imageCounter{}, threads: make([]string, threads)}
	f.slack = f.bot.chat.(*slackChat)
	f.image = fakeslack.File{Name: "photo.png", Type: "image/png", Content: noisePNG(b)}
	server := httptest.NewServer(f.model)
	b.Cleanup(server.Close)
	f.bot.environ = append(f.bot.environ, "OPENAI_BASE_URL="+server.URL+"/v1") // the last value counts
	f.bot.start()
	return f
}

// noisePNG returns an image of just over 10 MiB, which stays large when it is scaled.
func noisePNG(b *testing.B) []byte {
	const side = 1870 // at three bytes a pixel
	noise := image.NewRGBA(image.Rect(0, 0, side, side))
	_, _ = rand.Read(noise.Pix) // never fails
	for alpha := 3; alpha < len(noise.Pix); alpha += 4 {
		noise.Pix[alpha] = 0xff
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, noise); err != nil {
		b.Fatal(err)
	}
	return encoded.Bytes()
}

// round sends a message with so many images to each thread, and then a plain question.
func (f *filesRun) round(name string, attached, wantSeen int) {
	b := f.bot.b
	var images []fakeslack.File
	for range attached {
		images = append(images, f.image)
	}
	before := make([]int, len(f.threads))
	for i, thread := range f.threads {
		said := f.slack.Compose(fakeslack.Post{Thread: thread, Text: "@parley What do you see?", Files: images})
		if thread == "" {
			f.threads[i] = said.TS
		}
		before[i] = len(f.slack.BotMessages(fakeslack.General, f.threads[i]))
		f.slack.Dispatch(said.Message)
	}
	f.slack.WaitDelivered()

	asked := time.Now()
	plain := f.slack.mention("", "A plain question")
	f.slack.Wait("the answer to a plain question", func() bool { return f.isAnswered(plain, 0, 0) })
	b.ReportMetric(time.Since(asked).Seconds()*1000, name+"-plain-ms")
	// Threads are answered in any order, and scaling every image takes longer than one wait may.
	for answered := range f.threads {
		f.slack.Wait("the next answer about images", func() bool { return f.countAnswered(before, wantSeen) > answered })
	}
	b.ReportMetric(float64(f.model.mostAtOnce.Swap(0)), name+"-at-once")

	peak := f.bot.peakMemory()
	b.ReportMetric(peak, name+"-peak-MiB")
	if peak >= filesCeilingMiB {
		b.Errorf("%s: the bot's memory reached %.0f MiB", name, peak)
	}
}

func (f *filesRun) countAnswered(earlierReplies []int, images int) (count int) {
	for i, thread := range f.threads {
		if f.isAnswered(thread, earlierReplies[i], images) {
			count++
		}
	}
	return count
}

func (f *filesRun) isAnswered(thread string, earlierReplies, images int) bool {
	replies := f.slack.BotMessages(fakeslack.General, thread)
	return len(replies) > earlierReplies && strings.Contains(replies[earlierReplies].Text, imagesSeen(images))
}

func imagesSeen(images int) string { return fmt.Sprintf("I see %d images", images) }

// imageCounter is a slow model that counts images without parsing the request. The strict
// fake would spend more CPU time on parsing them than the bot does on the whole turn.
type imageCounter struct{ running, mostAtOnce atomic.Int64 }

func (m *imageCounter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short read shows as too few images
	images := bytes.Count(body, []byte("data:image/"))
	if images > 0 {
		m.mostAtOnce.Store(max(m.running.Add(1), m.mostAtOnce.Load()))
		time.Sleep(imagePause)
		m.running.Add(-1)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%q},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", imagesSeen(images))
}
