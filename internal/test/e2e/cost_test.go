package e2e

import (
	"context"
	"encoding/csv"
	"log/slog"
	"math/big"
	"net/http"
	"net/http/cookiejar"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/store"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	"github.com/parley/parley/internal/usage"
)

var (
	oldPrice = []string{"PARLEY_MODEL_PRICE_INPUT=$0.15", "PARLEY_MODEL_PRICE_CACHED_INPUT=0,075", "PARLEY_MODEL_PRICE_OUTPUT=0.6"}
	newPrice = []string{"PARLEY_MODEL_PRICE_INPUT=2.50", "PARLEY_MODEL_PRICE_CACHED_INPUT=1.25", "PARLEY_MODEL_PRICE_OUTPUT=10"}
)

// keptTallies holds what a ledger writes on a fake clock, where it cannot reach a real store.
type keptTallies struct {
	store.Meters
	tallies []store.Tally
}

func (k *keptTallies) Add(_ context.Context, tally store.Tally) error {
	k.tallies = append(k.tallies, tally)
	return nil
}

// recordLastMonth has two people ask once on each of its first 28 days: on the first with
// no price, on 13 at the old price and on 14 at the new one. So they do on the day before it.
func (o office) recordLastMonth() {
	before, after := o.load(o.environ(oldPrice)).Model.Price, o.load(o.environ(newPrice)).Model.Price
	month, team := usage.MonthsAgo(1), o.team()
	var kept keptTallies
	synctest.Test(o.t, func(*testing.T) {
		ledger := usage.NewLedger(&kept, usage.Limits{}, slog.New(slog.DiscardHandler))
		defer ledger.Close()
		for day := -1; day < 28; day++ {
			time.Sleep(time.Until(month.Day(day)))
			price := after
			if day == 0 {
				price = usage.Price{}
			} else if day < 14 {
				price = before
			}
			for _, by := range []person{asker, colleague} {
				used := price.Charge(llm.Usage{Input: 100_001, Cached: 40_000, Output: 2_000, Estimated: day == 27})
				used.Turns = 1
				ledger.Record(usage.Account{Team: team, Channel: team + ":" + o.channel.channel, User: "slack:" + o.idOf(by), Context: string(by), Model: "default"}, used)
			}
		}
	})
	for _, tally := range kept.tallies {
		equal(o.t, "storing a day", o.backend.Meters().Add(o.t.Context(), tally), nil)
	}
}

// sumOfCosts adds up a CSV's costs as a spreadsheet does, which passes over text.
func sumOfCosts(t *testing.T, file string) string {
	t.Helper()
	table, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	if err != nil || len(table) == 0 || !slices.Contains(table[0], "cost") {
		t.Fatalf("got %v for:\n%s", err, file)
	}
	var sum big.Rat
	for _, line := range table[1:] {
		if cost, isNumber := new(big.Rat).SetString(line[slices.Index(table[0], "cost")]); isNumber {
			sum.Add(&sum, cost)
		}
	}
	return sum.FloatString(9)
}

// wantsMonth looks at a month's cost wherever it is shown.
func (f *frontEnds) wantsMonth(month, exact, figure, caveat string) {
	f.t.Helper()
	chat := f.order("usage " + month)
	for _, holder := range []string{"This channel", "This team"} {
		has(f.t, regexp.MustCompile(holder+".*").FindString(chat), figure+caveat)
	}
	has(f.t, f.reports("usage", "--month", month, "--by", "model"), figure+caveat)
	for _, by := range []string{"day", "user", "context,channel", "day,team,channel,user,context,model"} {
		equal(f.t, "the CSV by "+by, sumOfCosts(f.t, f.reports("usage", "--month", month, "--by", by, "--csv")), exact)
	}
	for _, query := range []string{"?month=" + month, "?measure=cost&team=TEAM&month=" + month} {
		page := f.browse(http.MethodGet, "overview"+query)
		has(f.t, page, "<b>"+figure+"</b>"+caveat, `<td class="number">`+figure)
		file := regexp.MustCompile(`href="(/console/usage\.csv[^"]*)"`).FindStringSubmatch(page)[1]
		equal(f.t, "the console's CSV", sumOfCosts(f.t, f.call(http.MethodGet, file, "", http.Header{})), exact)
	}
}

// serveAtNewPrice starts an instance with a console and a budget.
func serveAtNewPrice(o office) (*frontEnds, *instance) {
	in := o.start(slices.Concat(withMetrics, newPrice, []string{"PARLEY_LIMITS_TEAM_COST_PER_MONTH=100"})...)
	in.waitLog("flag=--address")
	jar, _ := cookiejar.New(nil) // it never fails
	return &frontEnds{
		office: o, origin: "http://" + regexp.MustCompile(`flag=--address address=(\S+)`).FindStringSubmatch(in.log.String())[1],
		browser: &http.Client{Jar: jar, Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}},
	}, in
}

func TestAMonthAddsUpToTheSameMoneyEverywhereAndAfterARestore(t *testing.T) {
	t.Parallel()
	for from, to := range map[storeKind]storeKind{onRedis: onSQLite, onSQLite: onRedis} {
		t.Run("from "+string(from), func(t *testing.T) {
			t.Parallel()
			o := newOffice(newWorld(t, newSlackChat(t, true), from))
			o.recordLastMonth()
			o.model.Handle(func(c *fakemodel.Call) {
				c.Text("Hi")
				c.Raw(`data: {"usage":{"prompt_tokens":100001,"completion_tokens":2000,"prompt_tokens_details":{"cached_tokens":40000}}}` + "\n\ndata: [DONE]\n\n")
			})
			earlier := o.start(oldPrice...)
			o.finished(o.mention(o.channel, "at the old price"))
			earlier.stop()
			f, later := serveAtNewPrice(o)
			o.finished(o.mention(o.channel, "at the new price"))
			has(t, o.slash(asker, o.dm(asker), "status"), "$2.50 in, $1.25 cached and $10.00 out, per million tokens", "(estimated)")
			has(t, f.call(http.MethodGet, "/metrics", "", http.Header{"Authorization": {"Bearer " + scrapeKey}}), `parley_cost_total{currency="USD",model="default"} 0.2200025`)

			// A call costs 0.01320015 at the old price and 0.2200025 at the new one.
			wantsBothMonths := func(f *frontEnds) {
				f.wantsMonth("this", "0.233202650", "$0.233", "")
				has(t, f.order("usage"), "$0.233 of $100.00 used this month")
				has(t, f.browse(http.MethodGet, "overview"), "$0.233 of $100.00 used this month")
				f.wantsMonth("last", "6.503273900", "$6.50", " (partly estimated; some with no price)")
			}
			wantsBothMonths(f)
			o.slash(asker, o.channel, "forget-me confirm")
			later.stop()

			backup := filepath.Join(t.TempDir(), "backup")
			o.reports("backup", backup)
			restored := office{newWorld(t, o.stage, to), o.desk}
			restored.channel = o.channel
			restored.reports("restore", backup)
			f, _ = serveAtNewPrice(restored)
			wantsBothMonths(f)
		})
	}
}
