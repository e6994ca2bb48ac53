package report

import "testing"

func TestACellStaysTextInASpreadsheet(t *testing.T) {
	for text, want := range map[string]string{
		"Fix a typo":      "Fix a typo",
		"=SUM(A1)":        "'=SUM(A1)",
		"  +1":            "'  +1",
		"-2":              "'-2",
		"@cmd":            "'@cmd",
		"＝1":              "'＝1",
		"\t=1":            `\t=1`,
		"a\r\n=1":         `a\r\n=1`,
		`a;=1; "+2;b`:     `a;'=1;' "+2;b`,
		"1234567e8901":    "'1234567e8901",
		"1234567e8901abc": "1234567e8901abc",
	} {
		if got := textCell(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
