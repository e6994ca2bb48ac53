package differential

import "testing"

// Each program here evaluates the samples with a function "run", which only notes its argument.

func node(t *testing.T, samples []string) []string {
	t.Helper()
	return batch(t, samples, "node", "-e", `
const answers = JSON.parse(require("fs").readFileSync(0)).map(sample => {
  const seen = []
  try { new Function("run", "var a;" + Buffer.from(sample, "base64"))(new Proxy({}, {get: (_, name) => (seen.push(name), () => 1)})) } catch {}
  return seen.join(" ")
})
console.log(JSON.stringify(answers))`)
}

func TestJavaScript(t *testing.T) {
	samples := grammar{pieces: []string{
		"run.MARK;\n", "// note\n", "// don't `\n", "/* don't ` */\n", "a = 1; /* `\n*/\n", "a = 1;// `\n", "a = /`/;\n", "a = /[/`]/;\n", "a = 4 / 2;\n",
		"a = `\n // `; run.MARK;\n", "a = `\n/*`; run.MARK;\n// */\n", "a = `${`\n // `}`; run.MARK;\n", "a = `${ {a: '`'}.a }`;\n", "a = `\\``;\n",
		"a = /'/; a = ' // '; run.MARK;\n", "a = /[ //]/; run.MARK;\n", "a = '\\\n // '; run.MARK;\n", "a = (4) / 2; a = '/ // '; run.MARK;\n",
		"a = () => { return /\"/ }; a = \" // \"; run.MARK;\n", "// a\u2028run.MARK;\n", "a = 1 /* ' */ + ' // '; run.MARK;\n",
	}}.samples(600)
	check(t, "run.js", samples, node(t, samples))
}

var rubyPieces = []string{
	"run(:MARK)\n", "# note\n", "# don't\n", "a = 1;# don't\n", "=begin\ndon't\n=end\n", "a = <<~E\n don't\nE\n", "a = [<<A, <<'B']\n'\nA\n\"\nB\n",
	"a = 4 / 2\n", "a = 5 % 2\n", "a = [] << 1\n", "a = $'\n", "a = ?'\n", "a = /'/\n", "a = %w[a's]\n", "a = \"#{'\"'}\"\n", "a = {b: 1}\n",
	"a = \"\n # \"; run(:MARK)\n", "a = '\n # '; run(:MARK)\n", "a = %q(a (b)\n # ); run(:MARK)\n", "a = %w[\n # ]; run(:MARK)\n",
	"a = %|a # |; run(:MARK)\n", "a = /a # /; run(:MARK)\n", "a = /\n # /x; run(:MARK)\n", "a = \"#{\" # \"}\"; run(:MARK)\n",
	"a = <<E\n # #{run(:MARK)}\nE\n", "eval <<E\n # \\nrun(:MARK)\nE\n",
}

func ruby(t *testing.T, samples []string) []string {
	t.Helper()
	return batch(t, samples, "ruby", "-W0", "-rjson", "-e", `
def run(name) = $seen << name
puts JSON.generate(JSON.parse(STDIN.read).map { |sample|
  $seen = []
  begin; Object.new.instance_eval(sample.unpack1("m").force_encoding("UTF-8")); rescue ScriptError, StandardError; end
  $seen.join(" ")
})`)
}

func TestRuby(t *testing.T) {
	samples := grammar{pieces: rubyPieces}.samples(600)
	answers := ruby(t, samples)
	for _, name := range []string{"run.rb", "Gemfile", "shop.gemspec"} {
		t.Run(name, func(t *testing.T) { check(t, name, samples, answers) })
	}
}

func TestPerl(t *testing.T) {
	samples := grammar{pieces: []string{
		"run(MARK);\n", "# note\n", "# don't\n", "$a = 1;# don't\n", "\n=pod\n\ndon't\n\n=cut\n", "$a = <<\"E\";\ndon't\nE\n", "$a = 4 / 2;\n", "$a = $';\n",
		"$a =~ s/'/\"/;\n", "$a =~ s{'} {\"};\n", "$a =~ tr/'/a/;\n", "$a = $h{s};\n", "%h = (y => 1);\n", "$a = $#h;\n", "$a =~ m#'#;\n", "$a = -s $a;\n",
		"$a = \"\n # \"; run(MARK);\n", "$a = q{a {b}\n # }; run(MARK);\n", "@a = qw(\n # ); run(MARK);\n", "$a =~ /a # /; run(MARK);\n",
		"$a =~ s/a/ # /; run(MARK);\n", "@a = split / #/, $a; run(MARK);\n", "$a = <<E;\n # @{[run(MARK)]}\nE\n", "$a = q # #; run(MARK);\n",
	}}.samples(600)
	check(t, "run.pl", samples, batch(t, samples, "perl", "-e", `
eval { require JSON::PP; require MIME::Base64 } or exit 3;
sub run { push @seen, @_ }
my $samples = JSON::PP::decode_json(join "", <STDIN>);
print JSON::PP::encode_json([map { @seen = (); eval MIME::Base64::decode_base64("$_"); "@seen" } @$samples])`))
}

func TestPHP(t *testing.T) {
	samples := grammar{head: "<?php\n", pieces: []string{
		"run(MARK::class);\n", "// note\n", "// don't\n", "# don't\n", "$a = 1; /* don't */\n", "$a = <<<'E'\ndon't\nE;\n", "$a = 4 / 2;\n",
		"$a = \"\n // \"; run(MARK::class);\n", "$a = '\n/*'; run(MARK::class);\n// */\n", "$a = <<<E\n/*\nE;\nrun(MARK::class);\n// */\n",
		"$f = 'run'; $a = <<<E\n // {$f(MARK::class)}\n E;\n", "// ?><?php run(MARK::class);\n", "$a = ['a' => 1]; $a = \"{$a[\"a\"]} // \"; run(MARK::class);\n",
	}}.samples(400)
	check(t, "run.php", samples, batch(t, samples, "php", "-d", "error_reporting=0", "-r", `
function run($name) { $GLOBALS["seen"] .= " $name"; }
foreach (json_decode(stream_get_contents(STDIN)) as $sample) {
  $seen = "";
  try { eval("?>" . base64_decode($sample)); } catch (Throwable) {}
  $answers[] = $seen;
}
echo json_encode($answers);`))
}

func TestPowerShell(t *testing.T) {
	samples := grammar{pieces: []string{
		"run MARK\n", "# note\n", "# don't\n", "$a = 1;# don't\n", "$a = 1 <# don't #>\n", "$a = @'\ndon't\n'@\n", "$a = 'C:\\'\n", "$a = \"`\"\"\n", "$a = 'a''b'\n",
		"$a = `\n 1\n", "$a = \"\n # \"; run MARK\n", "$a = \"C:\\\"; $a = \" # \"; run MARK\n", "$a = \"`\" # \"; run MARK\n", "$a = \"$(\" # \")\"; run MARK\n",
		"$a = @\"\n # $(run MARK)\n\"@\n", "$a = @'\n<#\n'@\nrun MARK\n#>\n", "$a = \u201C # \u201D; run MARK\n", "$a = 1 <# # #>; run MARK\n", "run `\n MARK\n",
	}}.samples(400)
	check(t, "run.ps1", samples, batch(t, samples, "pwsh", "-NoProfile", "-Command", `
function run($name) { $global:seen += " $name" }
ConvertTo-Json @(foreach ($sample in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
  $global:seen = ""
  try { $null = & ([ScriptBlock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($sample)))) } catch {}
  $global:seen
})`))
}

// The tests below put code where a scan ignores a plain value.

func TestGemspecValues(t *testing.T) {
	samples := grammar{head: "s = Struct.new(:summary, :files).new\n", pieces: []string{
		"s.summary = run(:MARK)\n", "s.summary = run :MARK\n", "s.summary = run 'MARK'\n", "s.summary = \"#{run :MARK}\"\n", "s.summary = \"#{ run 'MARK' }\"\n",
		"s.summary = \"#{\"#{run \"MARK\"}\"}\"\n", "s.summary = %Q(#{run :MARK})\n", "s.files = %W[#{run :MARK}]\n", "s.summary = <<E\n#{run :MARK}\nE\n",
		"s.summary = %q((')); run :MARK #'\n", "s.summary = ?'; run :MARK #'\n", "s.summary = $'; run :MARK; s.summary = $'\n", "s.files = {a: run(:MARK)}\n",
		"s.summary = <<E\nE.\nE\nrun :MARK\n", "s.summary = <<E\n'\nE\n", "def `(a) = run(a)\ns.summary = <<~`E`\n MARK\nE\n", "s.summary = \"\n\"; run :MARK; s.summary = \"\n\"\n", "s.summary = :\"#{run :MARK}\"\n",
		"s.summary = \"#{a = {}; run :MARK}\"\n", "s.summary = \"#{1}#{run :MARK}\"\n", "s.summary = 'a' \\\n\"#{run :MARK}\"\n", "s.summary = %|'|; run :MARK; s.summary = %|'|\n",
	}}.samples(400)
	check(t, "shop.gemspec", samples, ruby(t, samples))
}

func TestSetupValues(t *testing.T) {
	samples := grammar{pieces: []string{
		"setup(name=run(MARK))\n", "setup(name=f'{run(MARK)}')\n", "setup(name=F\"{a.MARK}\")\n", "setup(name=rf'{a[MARK]}')\n", "setup(name='a' f'{run(MARK)}')\n",
		"setup(name=f'''\n{run(MARK)}''')\n", "setup(name=f'{a:{run(MARK)}}')\n", "version = f'{run(MARK)}'\n", "version = r'\\\\'; run(MARK) #'\n", "f'{run(MARK)}'\n",
		"setup(package_data={'a': [f'{run(MARK)}']})\n", "setup(package_data={f'{run(MARK)}': []})\n", "setup(name=[MARK for a in b])\n", "setup(name=lambda: MARK)\n",
		"version = 1if run(MARK) else 2\n", "version = a /'/'; run(MARK) #'\n", "version = '''\\''''; run(MARK)\n", "version = 'a\\\n'; run(MARK) #'\n", "setup(name=f'{{{run(MARK)}}}')\n",
	}}.samples(400)
	check(t, "setup.py", samples, python(t, samples, pythonNames))
}

func TestLinterValues(t *testing.T) {
	samples := grammar{head: "a = {\n", tail: "}\n", pieces: []string{
		"b: run.MARK(),\n", "b: `${run.MARK()}`,\n", "b: `${run.MARK``}`,\n", "b: `${`${run.MARK()}`}`,\n", "b: `${ run.MARK() }`,\n", "b: run.MARK``,\n", "[run.MARK()]: 1,\n",
		"b: /'/, c: run.MARK(), d: /'/,\n", "b: /[/]'/, c: run.MARK(), d: /'/,\n", "b: 1 /* ' */, c: run.MARK(), /* ' */\n", "b: 4 /'/'/ run.MARK() /'/'/ 1,\n",
		"b: ! /'/, c: run.MARK(), d: ! /'/,\n", "b: 1 && /\"/, c: run.MARK(), d: 1 && /\"/,\n", "b: '\\\n', c: run.MARK(), d: '\\\n',\n", "...run.MARK(),\n", "b: /a/ / run.MARK() / 1,\n",
	}}.samples(400)
	check(t, "eslint.config.js", samples, node(t, samples))
}
