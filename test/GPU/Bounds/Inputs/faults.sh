#!/bin/bash
# usage: faults.sh PROGRAM SOURCE KERNEL:STEP...
# Each kernel is right when exact. Moved by STEP, it gives the report that the
# FileCheck prefix of its name describes.
set -exo pipefail
program=$1 source=$2
shift 2
"$program" all 0 2>&1 | FileCheck "$source" --check-prefix=RIGHT --implicit-check-not=smemguard
for fault; do
  not "$program" "${fault%:*}" "${fault#*:}" 2>&1 | FileCheck "$source" --check-prefix="${fault%:*}"
done
