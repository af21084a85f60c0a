# sh within.sh SHAPE ROWS NOISE SEED LITERALS: fails unless plain learning is within 2 points of the
# planted rules on clean examples, with at most three times their literals.
set -e
awk -v shape="$1" -v rows="$2" -v noise="$3" -v seed="$4" -f make.awk
ulearn learn t.pl --json > result.json
literals=$(sed 's/"bound".*//; s/.*"length":\([0-9]*\).*/\1/' result.json)
accuracy=$(sed 's/.*"test":{[^}]*"accuracy":\([0-9.]*\).*/\1/' result.json)
echo "$*: accuracy $accuracy, $literals literals"
awk "BEGIN { exit !($accuracy >= 0.98 && $literals <= 3 * $5) }"
