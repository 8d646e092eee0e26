import { expect, test } from 'vitest';
import { withoutEvidentSecrets } from '../../src/storage/evident-secrets.js';

// What stands between « and » is the secret.
const LINES = String.raw`
export API_TOKEN=«abc» COLOUR=blue
PGPASSWORD=«'a b'» psql -h db && ls
MYSQL_PWD=«"a\"b"»; echo $PWD
bash -c 'TOKEN=«abc»' && rm x
bash -c 'export SECRET_KEY=«'\''a b'\''»; ls'
bash -c 'TOKEN=«abc» echo one && echo two'
SSHPASS=«a» TOKEN2=«$'a b'» VAULT_SECRET_ID=«a"b"» BYPASS=1 docker run -e 'DB_PASS=«a b»' x
curl -H X-Api-Key:«abc» https://u:«a/b»@host http://host:80/a@b
set -gx GITHUB_TOKEN «abc»
tool.exe /user:me /password:«abc»; $s = ConvertTo-SecureString -String «"a b"» -AsPlainText
aws configure set aws_secret_access_key «abc»
tool --password «abc» --api-key=«abc» --token-file path --password-stdin
tool '--client-secret=«a b»' next
curl -H "Authorization: «Bearer abc»" -H 'X-Api-Key: «abc»' -H 'Accept: text/html' host
curl -u ada:«abc» 'https://host/x?page=2&access_token=«abc»&b=1'
curl -d '{"user": "ada", "password": «"a b"»}' host
psql postgres://ada:«p@ss»@db:5432/shop
DATABASE_URL=postgres://ada:«abc»@db/shop make
mysql -u root -p«abc» shop
mysql -u root -p shop
sshpass -p «abc» ssh -p 22 box
redis-cli -a «abc» ping
docker login -u ada -p «abc» registry
alter role ada with password «'abc'»;
create user ada identified by «'abc'»;
client = Client(api_key=«"abc"», max_tokens=5)
os.environ["API_TOKEN"] = «"abc"»
export TOKEN=$(cat file) KEY_FILE=a PASSWORD="$OTHER" SSH_AUTH_SOCK=/tmp/a
curl -H "Authorization: Bearer $TOKEN" host
sort --key=2 file; git commit --author=ada -m "fix: token parsing"
read -sp "Password: " p
if token == other: pass`;

test.each(LINES.trim().split('\n'))('%s', (line) => {
  expect(withoutEvidentSecrets(line.replace(/[«»]/g, ''))).toBe(line.replace(/«.*?»/g, '[hidden]'));
});
