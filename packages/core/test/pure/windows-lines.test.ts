import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readsAsCommand } from '../../src/engine/input/line-guard.js';
import { batchLine, cmdArguments } from '../../src/launch/windows.js';
import { judgeLaunch, judgeLine, whatItLacks } from '../../src/policy/judge.js';
import { parsePolicy } from '../../src/policy/policy-file.js';

const policyOf = (fields) => [
  { ...parsePolicy(JSON.stringify(fields)), file: 'policy.json', version: JSON.stringify(fields) },
];
const RULES = policyOf({
  deny: [
    'git push*',
    'rm -rf *',
    'rm -r ~',
    'rm -r /',
    'rm -r C:\\Windows*',
    'drop table *',
    'Stop-Process *',
  ],
});
const decisionOn = (line, language, policies = RULES) =>
  judgeLine(line, language, policies)[0]?.decision ?? 'allow';
const encoded = (line) => Buffer.from(line, 'utf16le').toString('base64');

const CASES = {
  pwsh: {
    deny: [
      '1; & Git.exe push',
      String.raw`& 'C:\Program Files\Git\cmd\git.exe' push`,
      String.raw`cd C:\work\; git push`,
      '$out = git push 2>&1',
      '$a=git push',
      'if ($ok) { git push } else { 1 }',
      'if($a){1} git push',
      'foreach ($line in git push) { $line }',
      'ls | % { git push $_ }',
      'Write-Host "done: $(git push)"',
      '@{ a = 1; b = git push }',
      'git `\n  push',
      'g`it "push"',
      'git status && git push',
      'return git push',
      "function f { param([string]$a = 'x') git push }",
      "Start-Process -ArgumentList 'push' -FilePath git",
      'Remove-Item -Path $HOME -Recurse',
      'ri -r "$env:USERPROFILE\\"',
      'Remove-Item -Recurse C:\\',
      'rm -r c:/Windows/Temp',
      'Remove-Item build -Recurse -Force',
      'del –r –fo build',
      'kill -Name node',
      'iex "git push"',
      '"git push" | Invoke-Expression',
      "Start-Process git -ArgumentList 'push','origin' -Wait",
      'cmd /c "echo a & git push"',
      'powershell -ExecutionPolicy Bypass -c git push',
      `pwsh -enc ${encoded('git push')}`,
      'wsl -d Debian rm -rf /x',
      "@'\ndrop table t;\n'@ | sqlite3 db",
    ],
    ask: [
      '& $tool push',
      'git $verb',
      'iex $text',
      'gci -r | Remove-Item',
      '[Diagnostics.Process]::Start("git", "push")',
      '(gi x).Delete($true)',
      'echo "open',
      'a }',
    ],
    allow: [
      'git status # git push',
      "Write-Host 'git push; it''s late'",
      '<# git push #> 1',
      '$x = 6; $x * 7',
      'Remove-Item a.txt',
      '$name.ToUpper()',
      "(gc .\\package.json | ConvertFrom-Json).version.Split('.')",
      "$code = @'\nit's foo.run(x)\n'@",
      'Get-Process | Where-Object { $_.CPU -gt 10 } | Select-Object -First 3',
      'for ($i = 0; $i -lt 3; $i++) { "$i" }',
      String.raw`dir C:\ -Filter "a""b"`,
    ],
  },
  cmd: {
    deny: [
      'echo a & GIT push',
      '@git.exe push',
      String.raw`"C:\Program Files\Git\cmd\git" push`,
      'if exist x (echo a) else (git push)',
      'if "%A%"=="b c" git push',
      'for %f in (a b) do git push %f',
      `for /f %a in ('git push') do echo %a`,
      'call git push',
      'start "a title" git push',
      'g^it push',
      '>log git push',
      'rd/s/q build',
      'rd /s %USERPROFILE%',
      "echo it's & git push",
      'echo drop table t; | sqlite3 db',
    ],
    ask: ['%TOOL% push', 'git %VERB%'],
    allow: ['echo a ^& git push', 'echo "a & git push"', 'rem git push', 'del a.txt', 'dir 2>&1 (x86)'],
  },
};

test.each(
  Object.entries(CASES).flatMap(([language, cases]) =>
    Object.entries(cases).flatMap(([decision, lines]) => lines.map((line) => [language, line, decision])),
  ),
)('in %s, %j gets %s', (language, line, decision) => {
  expect(decisionOn(line, language)).toBe(decision);
});

test('an allowed program has no letter case or extension, but its folder and its arguments count', () => {
  const policies = policyOf({ allow: ['git branch -d *', 'Get-ChildItem*'], default: 'deny' });
  const lines = [
    'GIT.exe branch -d x',
    'get-childitem',
    'git branch -D x',
    '.\\git branch -d x',
    '[IO.File]::Move("a", "b")',
  ];
  expect(lines.map((line) => decisionOn(line, 'pwsh', policies))).toEqual([
    'allow',
    'allow',
    'deny',
    'deny',
    'deny',
  ]);
  expect(judgeLaunch(['C:\\Git\\GIT.EXE', 'push'], RULES)[0].decision).toBe('deny');
});

test('PowerShell waits for more of a block, a string or a pipeline', () => {
  const lines = ['if (1) {', '@"\na', 'ls |', 'ls `', 'if (1) { 2 }'];
  expect(lines.map((line) => whatItLacks(line, 'pwsh'))).toEqual([true, true, true, true, false]);
});

test('no text makes the splitting throw or stall, or hides a command before it', () => {
  const pieces = [
    ...'\'"`$@(){}[]|&;,=#<>^%\\. \n',
    'if',
    'in',
    'for',
    'do',
    'a',
    '1',
    'iex',
    'cmd /c',
    'start',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((all) => all.join(''));
  fc.assert(
    fc.property(
      texts,
      fc.constantFrom('pwsh', 'cmd'),
      (text, language) => decisionOn(`git push\n${text}`, language) === 'deny',
    ),
    { seed: 34, numRuns: 2000 },
  );
});

test("a batch file's arguments stay within their quotes, or are refused with the cause", () => {
  expect(batchLine('a.cmd', ['-x', 'b&c', 'say "hi"', 'a b\\', '', '50%'])).toBe(
    String.raw`"a.cmd" -x "b&c" "say ""hi""" "a b\\" "" "50%"`,
  );
  expect(() => batchLine('a.cmd', ['%PA', 'TH%'])).toThrow('for a variable');
  expect(() => batchLine('a.cmd', ['a\nb'])).toThrow('line break');
  expect(cmdArguments(['/C', 'type', 'a b', '|', 'sort'])).toEqual(['/s', '/C', '"type "a b" | sort"']);
});

test("a client's shell escape may be a line for cmd", () => {
  expect(decisionOn('.shell rd /s /q build', 'sqlite')).toBe('deny');
  expect(decisionOn('.shell dir /s build', 'sqlite')).toBe('allow');
});

test.each([
  ['Set-Location build', true],
  ['Get-ChildItem', true],
  ['$name = 1', true],
  ['Anne-Marie', false],
  ['new-project', false],
])('%j reads as a command: %s', (line, isCommand) => {
  expect(readsAsCommand(line, true)).toBe(isCommand);
});
