package readers

import (
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// The rules that the reader of migrations raises.
const (
	ruleSQLProgram = "sql-runs-program"
	ruleSQLEdited  = "migration-edited"
	ruleSQLAdds    = "migration-adds-schema"
)

const editedMessage = "an existing migration is edited, so databases that ran it differ from new ones"

// statement is one statement of SQL, without its comments.
type statement struct {
	// text is as written, and words in lower case with each string emptied.
	text, words string
	// strings holds what words leaves out.
	strings   string
	line, end int
}

// sqlStatements splits at every semicolon outside a plain string. Dialects
// disagree on what else quotes, so a function's body is judged piece by piece.
func sqlStatements(data []byte) []statement {
	var all []statement
	var written, words, quoted strings.Builder
	src, lines, start := string(data), text.Cursor{Data: data}, 0
	flush := func(end int) {
		if s := strings.Join(strings.Fields(written.String()), " "); s != "" {
			all = append(all, statement{s, strings.Join(strings.Fields(words.String()), " "), quoted.String(), lines.Line(start), lines.Line(end)})
		}
		written.Reset()
		words.Reset()
		quoted.Reset()
	}
	for i := 0; i < len(src) && len(all) < trigger.Max; {
		piece, isComment := sqlPiece(src[i:])
		if written.Len() == 0 {
			start = i
		}
		switch i += len(piece); {
		case piece == ";":
			flush(i - 1)
		case isComment || piece[0] <= ' ':
			if written.Len() > 0 {
				written.WriteByte(' ')
				words.WriteByte(' ')
			}
		case piece[0] == '\\':
			written.WriteString(piece)
			words.WriteString(" " + strings.ToLower(piece))
			flush(i)
		case piece[0] == '\'' && len(piece) > 1:
			written.WriteString(piece)
			words.WriteString(" '' ")
			quoted.WriteString(piece)
		case isNameByte(piece[0]) || len(piece) > 1:
			written.WriteString(piece)
			words.WriteString(strings.ToLower(piece))
		default:
			written.WriteString(piece)
			words.WriteString(" " + piece + " ")
		}
	}
	flush(len(strings.TrimRight(src, " \t\n")) - 1)
	return all
}

// sqlPiece returns the next word, string, comment, client command or byte.
func sqlPiece(s string) (piece string, isComment bool) {
	upTo := func(from int, closer string) string {
		if i := strings.Index(s[from:], closer); i >= 0 {
			return s[:from+i+len(closer)]
		}
		return s
	}
	switch {
	case strings.HasPrefix(s, "--"):
		return upTo(0, "\n"), true
	// MySQL and MariaDB run what is in /*! and /*M! comments.
	case strings.HasPrefix(s, "/*") && !strings.HasPrefix(s, "/*!") && !strings.HasPrefix(s, "/*M!"):
		return upTo(2, "*/"), true
	case s[0] == '\\':
		return strings.TrimSuffix(upTo(0, "\n"), "\n"), false
	case s[0] == '\'':
		return upTo(1, "'"), false
	case s[0] == '"' || s[0] == '`':
		return upTo(1, s[:1]), false
	}
	return s[:max(1, nameLength(s))], false
}

var (
	sqlProgram = memo.Regexp(`\b(?:to|from) program\b|xp_cmdshell|sp_oacreate|sp_add_jobstep|\\!|\\[gow] *\||^(?:system|\.shell|\.system|\.load|host) |` +
		`\binto (?:out|dump)file\b|\bsoname\b|load_extension|load_file|lo_(?:im|ex)port|pg_(?:read|write)_\w*file|pg_execute_server_program|dblink|` +
		`\blanguage (?:c|pl\w+u|plsh)\b|\balter system\b|create assembly|dbms_scheduler|(?:^| )superuser\b`)
	sqlAdds = memo.Regexp(`^(?:create (?:unique |unlogged |temp |temporary )?(?:table|index|sequence|schema|type)\b|comment on |` +
		`alter (?:table|type) (?:if exists |only )*\S+ add\b|(?:begin|commit|start transaction|begin transaction|go)$|set (?:local )?(?:lock|statement)_timeout)`)
	// sqlDoesMore matches what has no place in a statement that only adds. The
	// backslash and the dollar sign quote in some dialects, and may hide a statement.
	sqlDoesMore = memo.Regexp(`\b(?:select|drop|grant|exec|execute|insert|disable|function|procedure|trigger|engine = (?:federated|connect))\b|/ \* m?!|[\\$#]|.\b(?:create|alter) `)
	sqlCommand  = memo.Regexp(`(?i)(?:program|xp_cmdshell)\s+[EN]?'((?:''|[^'])*)'|\\!(.*)`)
)

// readMigration tells statements that only add to a schema from the others, and
// from those that reach the database's host.
func readMigration(f *file) {
	undoes := strings.HasSuffix(strings.ToLower(f.name), "down.sql")
	for _, s := range sqlStatements(f.data) {
		t := trigger.Trigger{Key: "statement", Value: s.words + s.strings, Text: s.text, Label: "statement", Line: s.line, EndLine: s.end}
		applied := t
		applied.Rule, applied.Kind, applied.Label = ruleSQLEdited, trigger.Guard, "migration"
		applied.Message = editedMessage
		switch {
		case sqlProgram().MatchString(s.words):
			t.Rule = ruleSQLProgram
			if m := sqlCommand().FindStringSubmatch(s.text); m != nil {
				t.Danger = dangerIn(strings.ReplaceAll(m[1], "''", "'") + m[2])
			}
		case sqlAdds().MatchString(s.words) && !sqlDoesMore().MatchString(s.words) && !strings.Contains(s.text, `\'`),
			undoes && strings.Contains(s.words, "drop ") && len(s.words) < 120 && !strings.Contains(s.words, "("):
			t.Rule = ruleSQLAdds
		}
		f.add(t, applied)
	}
}
