package bench

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	goredis "github.com/redis/go-redis/v9"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/store"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeredis "github.com/parley/parley/internal/test/fakes/redis"
)

// programVariable names the parley binary to measure.
const programVariable = "BENCH_PARLEY"

var (
	platforms = []string{"slack", "discord"}
	stores    = []string{"redis", "sqlite"}
	listening = regexp.MustCompile(`flag=--listen address=(\S+)`)
)

// bot is one "parley serve", with a platform, a model and a store of its own.
type bot struct {
	chat
	b        *testing.B
	platform string
	model    *fakemodel.Server
	environ  []string
	process  procfs.Proc
	redis    *goredis.Client // nil on SQLite

	asked   int      // questions so far
	arrived sync.Map // when each question reached the model, by its number
}

// newBot starts no process, so that the store can be filled first.
func newBot(b *testing.B, platform, storeName string) *bot {
	b.Helper()
	if os.Getenv(programVariable) == "" {
		b.Skip("run scripts/bench, which builds the program and sets " + programVariable)
	}
	p := &bot{chat: openChat(b, platform), b: b, platform: platform, model: fakemodel.New(b)}
	p.model.SetRules(fakemodel.Rules{Unrecorded: true})
	p.model.Handle(func(call *fakemodel.Call) { p.answer(call, func() {}) })
	p.environ = append(p.settings(), "PARLEY_LISTEN=127.0.0.1:0", "PARLEY_ADDRESS=off", "PARLEY_HOME="+b.TempDir(),
		"OPENAI_BASE_URL="+p.model.URL(), "OPENAI_API_KEY="+fakemodel.Key, "OPENAI_MODEL="+fakemodel.Name)
	if storeName == "redis" {
		url := fakeredis.Start(b).URL()
		options, err := goredis.ParseURL(url)
		p.must(err)
		p.environ, p.redis = append(p.environ, "REDIS_URL="+url), goredis.NewClient(options)
		b.Cleanup(func() { _ = p.redis.Close() })
	}
	return p
}

func (p *bot) must(err error) {
	p.b.Helper()
	if err != nil {
		p.b.Fatal(err)
	}
}

// openBackend opens the bot's store. The caller closes it.
func (p *bot) openBackend() store.Backend {
	settings, err := config.Load(config.Sources{Environ: p.environ})
	p.must(err)
	backend, err := app.OpenBackend(p.b.Context(), settings)
	p.must(err)
	return backend
}

func (p *bot) command(arguments ...string) *exec.Cmd {
	program, err := filepath.Abs(os.Getenv(programVariable))
	p.must(err)
	child := exec.CommandContext(p.b.Context(), program, arguments...)
	child.Env, child.Dir = p.environ, p.b.TempDir()
	return child
}

// run runs the program once, with the bot's settings.
func (p *bot) run(arguments ...string) {
	p.b.Helper()
	if output, err := p.command(arguments...).CombinedOutput(); err != nil {
		p.b.Fatalf("%v: %s", err, output)
	}
}

// write makes a file, and returns its path.
func (p *bot) write(name, text string) string {
	path := filepath.Join(p.b.TempDir(), name)
	p.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// start returns once the bot is ready.
func (p *bot) start() *bot {
	p.b.Helper()
	child := p.command("serve")
	log, err := child.StderrPipe()
	p.must(err)
	p.must(child.Start())
	address, ended := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(ended)
		defer close(address)
		p.follow(log, address)
	}()
	p.b.Cleanup(func() {
		<-ended
		_ = child.Wait() // reports the kill
	})
	p.process, err = procfs.NewProc(child.Process.Pid)
	p.must(err)
	url := "http://" + <-address
	for deadline := time.Now().Add(time.Minute); !ready(url); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.b.Fatal("the bot did not get ready")
		}
	}
	p.attach(url)
	return p
}

// follow reads the bot's log to its end, and shows whatever is not routine.
func (p *bot) follow(log io.Reader, address chan<- string) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			address <- match[1]
		} else if !strings.Contains(lines.Text(), "level=INFO") && p.b.Context().Err() == nil {
			p.b.Log(lines.Text())
		}
	}
}

func ready(url string) bool {
	response, err := http.Get(url + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// cost is CPU time, user and system, in seconds.
type cost struct{ bot, redis float64 }

// spend returns what do costs.
func (p *bot) spend(do func()) cost {
	before := p.spent()
	do()
	after := p.spent()
	return cost{after.bot - before.bot, after.redis - before.redis}
}

func (p *bot) spent() cost {
	stat, err := p.process.Stat()
	p.must(err)
	total := cost{bot: stat.CPUTime()}
	if p.redis != nil {
		info, err := p.redis.InfoMap(p.b.Context(), "cpu").Result()
		p.must(err)
		for _, field := range []string{"used_cpu_user", "used_cpu_sys"} {
			seconds, err := strconv.ParseFloat(info["CPU"][field], 64)
			p.must(err)
			total.redis += seconds
		}
	}
	return total
}

// peakMemory is the bot's largest resident size so far, in MiB.
func (p *bot) peakMemory() float64 {
	status, err := p.process.NewStatus()
	p.must(err)
	return float64(status.VmHWM) / (1 << 20)
}

func (p *bot) reportPeakMemory() { p.b.ReportMetric(p.peakMemory(), "peak-MiB") }
