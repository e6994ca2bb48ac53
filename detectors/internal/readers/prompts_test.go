package readers

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestBlocksAnswerAsIfEveryLineWereSearched(t *testing.T) {
	pieces := []string{" ", " ", "  ", "\t", "- ", "-", "a:", "Prompt:", "read:"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var open blocks
		var lines []string
		block := -1
		for range 20 {
			var line string
			for range random.IntN(5) {
				line += pieces[random.IntN(len(pieces))]
			}
			lines = append(lines, line)
			open.enter(line)
			content := strings.TrimLeft(line, " \t")
			if content == "" {
				continue
			}
			if indent := len(line) - len(content); indent < block || indent == block && !strings.HasPrefix(content, "- ") {
				block = -1
			}
			if block < 0 && isHandover(content) {
				block = len(line) - len(strings.TrimLeft(line, " \t-"))
			}
			if random.IntN(3) == 0 && open.handOver() != (block >= 0) {
				t.Fatalf("%q: want %v", lines, block >= 0)
			}
		}
	}
}
