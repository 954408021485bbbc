# Runs what build.sh made. The faulty form must fail with a report that names
# its FAULT line and meets the test's CHECK lines; the fixed form must pass in
# silence.
set -euxo pipefail
source=$1 out=$2 levels=$3 test=$4
line=$(grep -n '// FAULT' "$source" | cut -d: -f1)

for level in $levels; do
  not "$out.O$level.faulty" 2>&1 >/dev/null |
    FileCheck "$test" -DFAULT="$(basename "$source"):$line"
  "$out.O$level.fixed" 2>&1 | count 0
done
