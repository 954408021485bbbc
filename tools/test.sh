#!/usr/bin/env bash
# Builds SmemGuard and runs every test. Those that need a CUDA toolkit, CUTLASS
# or a GPU are skipped without it. Arguments go to lit.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/build.sh
lit=$(sed -n 's/^SMEMGUARD_LIT:[A-Z]*=//p' build/CMakeCache.txt)
results=build/test/results.json
rm -f $results
status=0
"$lit" -sv --show-unsupported -o $results build/test "$@" || status=$?
python3 - $results <<'END'
import json, sys
codes = [test["code"] for test in json.load(open(sys.argv[1]))["tests"]]
passed = sum(code in ("PASS", "XFAIL") for code in codes)
skipped = codes.count("UNSUPPORTED")
print(f"{passed} passed, {len(codes) - passed - skipped} failed, {skipped} skipped")
END
exit $status
