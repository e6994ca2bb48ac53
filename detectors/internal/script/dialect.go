package script

// dialect says how a language marks what it ignores, and the literals in which those marks mean nothing.
type dialect struct {
	line, open, close string
	// freeForm languages give no meaning to indentation.
	freeForm bool
	// anywhere is set where a comment needs no space before it, and inWords where its mark may be part of a word.
	anywhere, inWords bool

	// spanning lists the quotes that may stay open over a line break, and verbatim those in which nothing is escaped.
	spanning, verbatim string
	// escape is a backslash if it is empty.
	escape string
	// hole begins code inside the quotes that holeIn lists. Its last byte is a bracket.
	hole, holeIn string
	// live lists the bytes that mean more between double quotes than between single ones.
	live      string
	noTriples bool
	// opens knows the language's other literals. It returns the length of what opens one at line[i], or 0.
	opens func(s *Scanner, line string, i int) int
}

func dialectOf(language string) dialect {
	c, script := dialect{line: "//", open: "/*", close: "*/", freeForm: true}, dialect{line: "#", freeForm: true}
	script.spanning, script.noTriples = "\"'`", true
	switch {
	case language == ".js":
		c.spanning, c.hole, c.holeIn, c.noTriples, c.opens = "`", "${", "`", true, opensPattern
	case language == ".go":
		c.spanning, c.verbatim, c.noTriples = "`", "`", true
	case language == ".rs":
		c.spanning, c.noTriples, c.opens = `"`, true, opensRust
	case language == ".php":
		c.spanning, c.live, c.noTriples, c.opens = "\"'`", `$\`, true, opensPHP
	case among(".groovy .gradle", language):
		c.hole, c.holeIn, c.live, c.opens = "${", `"`, "$", opensPattern
	case among(".kt .kts .scala .sbt", language):
		c.hole, c.holeIn = "${", `"`
	case language == ".swift":
		c.hole, c.holeIn, c.opens = `\(`, `"`, opensSwift
	case among(".c .h .cc .cpp .cs .java .dart .zig .prisma .jsonnet", language):
	case among(".rb .rake .gemspec .podspec", language):
		script.hole, script.holeIn, script.live, script.opens = "#{", "\"`", `#\`, opensRuby
		return script
	case among(".pl .pm", language):
		script.live, script.opens = `$@\`, opensPerl
		return script
	case among(".ps1 .psm1", language):
		script.open, script.close, script.escape, script.verbatim = "<#", "#>", "`", "'"
		script.hole, script.holeIn, script.live, script.opens = "$(", `"`, "$`", opensPowerShell
		return script
	case language == ".nix":
		return dialect{line: "#", freeForm: true, spanning: `"`, hole: "${", holeIn: `"`, noTriples: true, opens: opensNix}
	case among(".ex .exs", language):
		return dialect{line: "#", freeForm: true, spanning: `"`, hole: "#{", holeIn: `"`, opens: opensElixir}
	case among(".r .cmake .jl", language):
		return dialect{line: "#", freeForm: true, spanning: `"`}
	case language == ".just":
		return dialect{line: "#", spanning: "\"'`", verbatim: "'`"}
	case among(".tf .hcl .awk", language):
		return dialect{line: "#", freeForm: true}
	case among(".py .bzl .star", language):
		return dialect{line: "#", anywhere: true}
	case among(".sh .yml .yaml .toml", language):
		return dialect{line: "#", spanning: "`", inWords: true}
	case language == ".sql":
		c.line, c.spanning = "--", "`"
	case language == ".lua":
		return dialect{line: "--", freeForm: true, opens: opensLua}
	case language == ".el":
		return dialect{line: ";", freeForm: true, spanning: `"`}
	case among(".bat .cmd", language):
		return dialect{line: "::", spanning: "`", inWords: true}
	default:
		return dialect{spanning: "`"}
	}
	return c
}

// CommentMarker returns what begins a comment in a language, if it is known.
func CommentMarker(language string) string { return dialectOf(language).line }
