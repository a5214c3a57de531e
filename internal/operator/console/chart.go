package console

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parley/parley/internal/usage"
)

const (
	gridSteps  = 4
	dateLabels = 4
	// barShare is how much of a day's width its bar takes.
	barShare = 0.72
)

// percent is a length in a chart. Charts stretch, and their text keeps its size.
type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

func share(part, whole int64) percent { return 100 * percent(part) / percent(max(whole, 1)) }

type dayChart struct {
	Bars  []bar
	Grid  []tick
	Dates []tick
}

type bar struct {
	Day string
	usage.Amount
	X, Y, Width, Height percent
}

type tick struct {
	At    percent
	Label string
}

// chartDays has a bar for each day of a span, idle ones too. label words the figures of the grid.
func chartDays(groups []usage.Group, span usage.Span, measure func(usage.Amount) int64, label func(int64) string) dayChart {
	used := map[string]usage.Amount{}
	var largest int64
	for _, group := range groups {
		used[group.Keys[0]] = group.Amount
		largest = max(largest, measure(group.Amount))
	}
	var chart dayChart
	step := roundStep(largest)
	for i := range int64(gridSteps + 1) {
		chart.Grid = append(chart.Grid, tick{100 - share(i, gridSteps), label(i * step)})
	}
	days := span.Days
	slot := share(1, int64(days))
	every := (days + dateLabels - 1) / dateLabels
	for i := range days {
		back := days - 1 - i
		date := span.Day(i)
		middle := slot * (percent(i) + 0.5)
		amount := used[date.Format(time.DateOnly)]
		height := share(measure(amount), step*gridSteps)
		chart.Bars = append(chart.Bars, bar{Day: date.Format("Mon 2 Jan"), Amount: amount, X: middle - slot*barShare/2, Y: 100 - height, Width: slot * barShare, Height: height})
		if back%every == 0 {
			chart.Dates = append(chart.Dates, tick{middle, date.Format("2 Jan")})
		}
	}
	return chart
}

func shortNumber(n int64) string {
	return strings.ReplaceAll(humanize.SIWithDigits(float64(n), 1, ""), " ", "")
}

// roundStep is the least round number with which the grid reaches largest.
func roundStep(largest int64) int64 {
	least := max((largest+gridSteps-1)/gridSteps, 1)
	unit := int64(math.Pow10(len(fmt.Sprint(least)) - 1))
	return (least + unit - 1) / unit * unit
}
