# sh within.sh ROWS NOISE NUMBERS [AWK FLAGS]: fails unless plain learning is within 2 points of the
# planted rules on clean examples, with at most three times their literals.
set -e
rows=$1 noise=$2 numbers=$3
shift 3
awk -v rows="$rows" -v noise="$noise" -v numbers="$numbers" -v seed=1 "$@" -f make.awk
touch more.pl
ulearn learn noisy.pl more.pl --set test_pos=clean.f --set test_neg=clean.n --json > result.json
literals=$(sed 's/"bound".*//; s/.*"length":\([0-9]*\).*/\1/' result.json)
accuracy=$(sed 's/.*"test":{[^}]*"accuracy":\([0-9.]*\).*/\1/' result.json)
echo "$rows rows, $noise% wrong, numbers $numbers: accuracy $accuracy, $literals literals"
awk "BEGIN { exit !($accuracy >= 0.98 && $literals <= 3 * (7 + $numbers)) }"
