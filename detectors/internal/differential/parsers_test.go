package differential

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// python defines answer(data), which may raise, and applies it to each sample.
func python(t *testing.T, samples []string, answer string) []string {
	t.Helper()
	return batch(t, samples, "python3", "-W", "ignore", "-c", "import base64, json, sys\n"+answer+`
def safely(data):
    try: return answer(data)
    except (Exception, SystemExit): return ""
print(json.dumps([safely(base64.b64decode(s)) for s in json.load(sys.stdin)]))`)
}

// pythonNames answers with the names in a sample, which is parsed and never run.
const pythonNames = `
import ast
def answer(data): return " ".join(n.id for n in ast.walk(ast.parse(data)) if isinstance(n, ast.Name))`

func TestPython(t *testing.T) {
	samples := grammar{pieces: []string{
		"run(MARK)\n", "# note\n", "# note \\\n", "# a\r", "\f", "# coding: utf-7\n", "# +AAo-run(MARK)\n", "# coding=unicode_escape\n",
		"# \\nrun(MARK)\n", "#!/usr/bin/env python\n", "# coding: latin-1\n", "# \xFF\n", "\uFEFF", "a = '\\\n# '; run(MARK)\n",
		"a = '''\n# '''; run(MARK)\n", "a = r'\\' #'; run(MARK)\n", "a = ' #'; run(MARK)\n", "\"\"\"a\"\"\"; run(MARK)\n", "a = 1#'''\n", "a = 1#\"\n",
		"\"\"\"a\"\"\"; run(MARK); '\"\"\"'\n", "\"\"\"a\\\"\"\"\"; run(MARK)#\"\"\"\n", "\"\"\"a\"\"\"; run(MARK)#\"\"\"\n", "def a():\n \"\"\"b\n \"\"\"\n",
		"a = f'''\n# {run(MARK)}'''\n", "a = \\\n", "a = ''''a'''\n", "a = \"\"\n", "a = 1 # coding: '''\n",
	}}.samples(1500)
	check(t, "run.py", samples, python(t, samples, pythonNames))
}

func TestPip(t *testing.T) {
	samples := grammar{pieces: []string{
		"--extra-index-url https://MARK.invalid\n", "--extra-index-url=https://MARK.invalid ", "--extra 'https://MARK.invalid'\n", "\n", "\\\n",
		"--extra-index-\\\nurl https://MARK.invalid\n", "-fhttps://MARK.invalid\n", "MARK==1\n", "\\MARK\\\n==1\n", "MARK\\\\\n==1\n", "# note\n", "# note \\\n",
		"--pre ", "--pre # \\\n", "# a\f", "# a\r", "# a\x1c", "# a\u2028", "\uFEFF", "\x1f", "\u00A0", "# coding: utf-7\n", "# +AAo-MARK==1\n",
		"--only-binary -f ", "--only-binary 'a -f' ", "--only-binary a\\ -f ", "--only-binary \"a\\\" -f\" ", "--only-binary a\u00A0-f ", "--use-feature=fast-deps ",
		"-e git+https://MARK.invalid/a#egg=a\n", "a @ https://MARK.invalid/a.zip\n", "MARK==1\u00A0# note\n", "MARK==1\x1f\n", "MARK\n",
	}}.samples(1000)
	check(t, "requirements.txt", samples, python(t, samples, `
try:
    from pip._internal.req import req_file
    from pip._vendor.packaging.requirements import Requirement
except ImportError: sys.exit(3)
def answer(data):
    with open("r.txt", "wb") as f: f.write(data)
    found = []
    for line in req_file.RequirementsFileParser(None, req_file.get_line_parser(None)).parse("r.txt", False):
        if line.is_editable: found.append(line.requirement)
        elif getattr(line, "requirement", None): found.append(str(Requirement(line.requirement)))
        else: found += line.opts.extra_index_urls + line.opts.find_links[:1]
    return " ".join(found)`))
}

func TestConfigParser(t *testing.T) {
	samples := grammar{head: "[testenv]\n", pieces: []string{
		"commands = run MARK\n", "commands: run MARK\n", "commands =\n", "  run MARK\n", " ", "\u00A0", "\u2003", "\x1f", "\f", "\n", "# note\n", "; note\r",
		"description = a\n", "[other]\n", "[a] = b\n", "[] = b\n", "[a = b\n", "COMMANDS = run MARK\n", "commands\x1f= run MARK\n", "description = a \\\n",
	}}.samples(1000)
	check(t, "tox.ini", samples, python(t, samples, `
import configparser, io
def answer(data):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_file(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
    return " ".join(l for l in parser["testenv"]["commands"].split("\n") if l.startswith("run"))`))
}

func TestNPM(t *testing.T) {
	npm, err := exec.LookPath("npm")
	if err == nil {
		npm, err = filepath.EvalSymlinks(npm)
	}
	if err != nil {
		t.Skip("npm is not installed")
	}
	samples := grammar{pieces: []string{
		"registry=https://MARK.invalid\n", "registry = \"https://MARK.invalid\"\r", "\"\\u0072egistry\"=https://MARK.invalid\n", "\uFEFF", "\u0085",
		"'[\"registry\"]'=https://MARK.invalid\n", "registry[]=https://MARK.invalid\n", "registry;a=https://MARK.invalid\n", "\xFF\xFE\n", "\x00\n",
		"registry\uFEFF=https://MARK.invalid\n", "'registry'=https://MARK.invalid\n", "registry=https://a.invalid/\\#MARK\n", " ", "\u00A0", "\u2028",
		"[a]\n", "[a]b]\n", "[a] # b\n", "[a]\u0085\n", "[a\n", "# a\r", "; a \\\n", "a=b \\\n", "a=\"\n", "=\n",
	}}.samples(1000)
	check(t, ".npmrc", samples, batch(t, samples, "node", "-e", `
let ini
try { ini = require("module").createRequire(process.argv[1])("ini") } catch { process.exit(3) }
const samples = JSON.parse(require("fs").readFileSync(0))
console.log(JSON.stringify(samples.map(s => {
  try { return String(ini.parse(Buffer.from(s, "base64").toString()).registry) } catch { return "" }
})))`, npm))
}
