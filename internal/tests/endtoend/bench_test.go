//go:build unix

package endtoend

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// job is commands that run one after another, with their output discarded.
type job struct {
	dir      string
	commands [][]string
}

// cost is a job's elapsed and processor time in milliseconds, and its peak memory.
type cost struct{ wall, cpu, peakMB float64 }

func scanJob(g *repo, args ...string) job {
	return job{g.Dir, [][]string{append([]string{binary, "scan", "--fail-on", "never"}, args...)}}
}

func (j job) run(b *testing.B) (c cost) {
	for _, command := range j.commands {
		u := run(b, j.dir, nil, os.Stderr, command...)
		if u.Exit != 0 {
			b.Fatalf("%s: exit code %d", strings.Join(command, " "), u.Exit)
		}
		c = cost{c.wall + 1e3*u.Wall.Seconds(), c.cpu + 1e3*u.CPU.Seconds(), max(c.peakMB, u.PeakMB)}
	}
	return c
}

// medians runs the jobs in turns, so that they meet the same load, after one
// run each to warm the system's caches.
func medians(b *testing.B, jobs ...job) []cost {
	for _, j := range jobs {
		j.run(b)
	}
	runs := make([][3][]float64, len(jobs))
	for b.Loop() {
		for i, j := range jobs {
			c := j.run(b)
			runs[i] = [3][]float64{append(runs[i][0], c.wall), append(runs[i][1], c.cpu), append(runs[i][2], c.peakMB)}
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	costs := make([]cost, len(jobs))
	for i, r := range runs {
		costs[i] = cost{median(r[0]), median(r[1]), median(r[2])}
	}
	b.ReportMetric(0, "ns/op") // It would count every job, and the measuring too.
	b.ReportMetric(costs[0].wall, "ms")
	b.ReportMetric(costs[0].peakMB, "peak-MB")
	return costs
}

// BenchmarkScan runs whole scans beside git's baseline, on the clone that
// TAINTGATE_REPOSITORY names, or else on two generated ones.
func BenchmarkScan(b *testing.B) {
	if dir := os.Getenv("TAINTGATE_REPOSITORY"); dir != "" {
		besideGit(b, gittest.At(b, dir))
		return
	}
	b.Run("long history", func(b *testing.B) { besideGit(b, generate(b, 4000, 20_000)) })
	b.Run("100000 files", func(b *testing.B) { besideGit(b, generate(b, 100_000, 1000)) })
}

func besideGit(b *testing.B, g *repo) {
	compare := func(name string, commits int, worktree bool) {
		b.Run(name, func(b *testing.B) {
			base, err := g.Try("rev-parse", "--verify", fmt.Sprint("HEAD~", commits))
			if err != nil || worktree && g.Git("rev-parse", "--is-bare-repository") == "true" {
				b.Skip("the repository is too short for this, or bare")
			}
			ours := scanJob(g, "--base", base, "--head", "HEAD")
			git := job{g.Dir, [][]string{{"git", "log", "--raw", base + "..HEAD"}, {"git", "diff", base + "...HEAD"}, {"git", "ls-tree", "-r", "HEAD"}}}
			if worktree {
				ours, git.commands = scanJob(g, "--base", base), append(git.commands, []string{"git", "status"})
			}
			costs := medians(b, ours, git)
			b.ReportMetric(costs[1].wall, "git-ms")
			b.ReportMetric(costs[0].wall/costs[1].wall, "x-git")
			b.ReportMetric(costs[0].cpu/costs[1].cpu, "x-git-cpu")
		})
	}
	compare("10 commits", 10, false)
	compare("1000 commits", 1000, false)
	compare("working tree", 10, true)
}

func BenchmarkStartUp(b *testing.B) {
	b.Run("version", func(b *testing.B) { medians(b, job{"", [][]string{{binary, "version"}}}) })
	b.Run("smallest scan", func(b *testing.B) { medians(b, scanJob(gittest.Load(b, "agent-branch"))) })
}

// BenchmarkTenfold reports what ten times the input costs, in time and memory.
func BenchmarkTenfold(b *testing.B) {
	scale := func(name string, size int, prepare func(b *testing.B, size int) job) {
		b.Run(name, func(b *testing.B) {
			costs := medians(b, prepare(b, 10*size), prepare(b, size))
			b.ReportMetric(costs[0].wall/costs[1].wall, "x-time")
			b.ReportMetric(costs[0].cpu/costs[1].cpu, "x-cpu")
			b.ReportMetric(costs[0].peakMB/costs[1].peakMB, "x-memory")
		})
	}
	scale("1000 commits", 1000, func(b *testing.B, commits int) job {
		return scanJob(generate(b, 4000, commits), "--base", fmt.Sprint("HEAD~", commits), "--head", "HEAD")
	})
	scale("10000 files in the working tree", 10_000, func(b *testing.B, files int) job {
		g := generate(b, files, 10)
		g.Git("status")
		return scanJob(g, "--base", "HEAD~10")
	})
	scale("10000 new files", 10_000, func(b *testing.B, files int) job {
		g := generate(b, files, 0)
		empty := g.Git("commit-tree", "-m", "Empty", g.Git("mktree"))
		return scanJob(g, "--base", empty, "--head", g.Git("commit-tree", "-m", "Import", "-p", empty, "HEAD^{tree}"))
	})
	scale("5 MB lockfile", 5e6, func(b *testing.B, size int) job {
		g := gittest.Init(b)
		for _, host := range []string{npmRegistry, "example.invalid"} {
			g.CommitWith(gittest.Commit{Files: map[string]string{"package-lock.json": lockfile(size, host)}})
		}
		return scanJob(g, "--base", "HEAD~", "--head", "HEAD")
	})
}
