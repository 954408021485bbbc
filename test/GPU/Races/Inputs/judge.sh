# Runs a sample's two forms. The faulty one must be reported as the kind that its
# first line gives, at its FAULT line and, for a race, at its CAUSE line too.
set -euxo pipefail
source=$1 out=$2 levels=$3
kind=$(sed -n 's|^// kind: ||p' "$source")
marks=FAULT
[ "$kind" != race ] || marks="FAULT CAUSE"

for level in $levels; do
  report=$(not "$out.O$level.faulty" 2>&1 >/dev/null)
  grep -q "^smemguard: $kind: " <<< "$report"
  for mark in $marks; do
    line=$(grep -n "// $mark" "$source" | cut -d: -f1)
    grep -q "$(basename "$source"):$line:" <<< "$report"
  done
  "$out.O$level.fixed" 2>&1 | count 0
done
