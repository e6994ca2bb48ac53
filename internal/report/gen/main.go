// Command gen writes the rule reference to the file that its argument names.
// With -check it writes nothing, and fails if that file is out of date.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"

	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/rules"
)

func main() {
	check := flag.Bool("check", false, "fail if the file is out of date")
	flag.Parse()
	if err := run(flag.Arg(0), *check); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(path string, check bool) error {
	var page bytes.Buffer
	if err := report.RuleReference(&page, rules.All()); err != nil {
		return err
	}
	if !check {
		return os.WriteFile(path, page.Bytes(), 0o644)
	}
	current, err := os.ReadFile(path)
	if err == nil && !bytes.Equal(current, page.Bytes()) {
		err = fmt.Errorf("%s is out of date; run `go generate ./internal/report`", path)
	}
	return err
}
