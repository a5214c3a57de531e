package usage

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
)

var (
	// piece is what a spreadsheet may take for one cell, whichever separator its locale uses.
	piece   = regexp.MustCompile(`[^,;\t\r\n]+`)
	formula = regexp.MustCompile(`^[\s"]*[=+\-@＝＋－＠]`)
)

func escapeFormulas(cell string) string {
	return piece.ReplaceAllStringFunc(cell, func(part string) string {
		if formula.MatchString(part) {
			return "'" + part
		}
		return part
	})
}

// WriteCSV writes a header and a line per group. Names and then money come last, so that the
// other columns keep their places. An apostrophe keeps a name that looks like a formula text.
func (r Report) WriteCSV(out io.Writer) error {
	header := r.Header()
	for _, d := range r.By {
		if r.Names[d] != nil {
			header = append(header, string(d)+"_name")
		}
	}
	lines := [][]string{append(header, "cost", "currency", "cached_input_tokens", "estimated_tokens", "unpriced_tokens")}
	for _, group := range r.Groups {
		cells := group.Cells()
		for i, key := range group.Keys {
			cells[i] = escapeFormulas(key)
			if names := r.Names[r.By[i]]; names != nil {
				cells = append(cells, escapeFormulas(names[key]))
			}
		}
		lines = append(lines, append(cells, r.costCells(group.Amount)...))
	}
	return csv.NewWriter(out).WriteAll(lines)
}

// costCells has the cost unrounded, so that a column's sum is the total.
func (r Report) costCells(a Amount) []string {
	cost := a.Cost.Decimal()
	switch {
	case a.Tokens() == 0:
		cost = ""
	case a.Priced == 0:
		cost = NoPrice
	}
	return []string{cost, r.Currency.Code(), strconv.FormatInt(a.Cached, 10), strconv.FormatInt(a.Estimated, 10), strconv.FormatInt(a.Unpriced(), 10)}
}
