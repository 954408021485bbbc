"""Usage: formats.py JSON SARIF, the outputs for check-formats.cu"""

import json
import sys
from pathlib import Path

plain, sarif = (json.loads(Path(name).read_text()) for name in sys.argv[1:])

assert (plain["version"], plain["checked"], plain["unchecked"]) == (1, 1, [])
race, launch = plain["findings"]
assert (race["check"], race["severity"], race["line"]) == ("race", "warning", 20)
assert "the same warp" in race["message"] and race["notes"][0]["line"] == 19
assert launch["fix"] == {
    "file": "é 1.cu",
    "line": 24,
    "column": 26,
    "length": 1,
    "text": "n * sizeof(int)",
}

(run,) = sarif["runs"]
assert sarif["version"] == "2.1.0" and not run["invocations"][0]["executionSuccessful"]
(problem,) = run["invocations"][0]["toolExecutionNotifications"]
assert problem["message"]["text"].startswith("missing.cu: ")
for result, finding in zip(run["results"], plain["findings"], strict=True):
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == result["ruleId"] == "smemguard-" + finding["check"]
    assert result["message"]["text"] == finding["message"]
(change,) = run["results"][1]["fixes"][0]["artifactChanges"]
assert change["artifactLocation"]["uri"] == "%C3%A9%201.cu"
# SARIF counts characters, and the line has one of two bytes.
region = change["replacements"][0]["deletedRegion"]
assert region == {"startLine": 24, "startColumn": 25, "endColumn": 26}
