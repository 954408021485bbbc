"""A lit format for tests that are built on one machine and run on another.

BUILD lines run where Clang is, and RUN lines where the card is. Both may name
%s, %S and %t; RUN lines also have %python, FileCheck, not, count and
split-file. What the RUN lines need is gathered in a bundle:

    run       runs the tests
    bin, lib  the tools above, and the CUDA runtime
    test      a copy of the test sources
    out       what each test built, and its RUN lines as NAME.run
"""

import glob
import re
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats
import lit.Test
from lit import TestRunner

# Stands for the bundle's folder in RUN lines; `run` fills it in.
BUNDLE = "/@BUNDLE@"


def prepare(folder, config):
    """Puts into the bundle all that does not depend on a test."""
    bundle = Path(folder)
    sources = Path(config.test_source_root)
    for name in "GPU", "Inputs":
        shutil.copytree(sources / name, bundle / "test" / name, dirs_exist_ok=True)
    shutil.copy(sources / "GPU/Harness/run.py", bundle / "run")
    for name in "bin", "lib":
        (bundle / name).mkdir(exist_ok=True)
    for tool in "FileCheck", "not", "count", "split-file":
        shutil.copy(shutil.which(tool, path=config.environment["PATH"]), bundle / "bin")
    toolkit = Path(config.ptxas).resolve().parent.parent
    for runtime in toolkit.glob("lib*/libcudart.so.[0-9][0-9]"):
        shutil.copy(runtime, bundle / "lib")
    # Debian links these tools to Z3, which is 22 MB, and they call none of it.
    empty_library = ["-shared", "-nostdlib", "-xc", "/dev/null"]
    subprocess.run(
        [f"{config.llvm_bin}/clang", *empty_library, "-o", bundle / "lib/libz3.so.4"],
        check=True,
    )


class GPUTest(lit.formats.FileBasedTest):
    def __init__(self, folder, run):
        self.bundle = Path(folder)
        self.run = run

    def execute(self, test, lit_config):
        build_lines = TestRunner.IntegratedTestKeywordParser(
            "BUILD:", TestRunner.ParserKind.COMMAND
        )
        script = TestRunner.parseIntegratedTestScript(test, [build_lines])
        if isinstance(script, lit.Test.Result):
            return script
        name = "/".join(test.path_in_suite)
        base = self.bundle / "out" / name
        base.parent.mkdir(parents=True, exist_ok=True)
        for stale in self.files_of(base):
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()

        definitions = [d for d in script if isinstance(d, TestRunner.SubstDirective)]
        build = sorted(
            definitions + (build_lines.getValue() or []),
            key=lambda directive: directive.start_line_number,
        )
        commands = self.expand(test, build, base, []) or ["true"]
        out, err, status, _ = TestRunner.executeScript(
            test, lit_config, str(base), commands, base.parent
        )
        if status != 0:
            return lit.Test.Result(lit.Test.FAIL, out + err)
        self.strip(base, test.config)

        python = [("%python", "python3")]
        commands = self.expand(test, script, Path(BUNDLE, "out", name), python)
        text = " &&\n".join(
            f"{{ {re.fullmatch(TestRunner.kPdbgRegex, c)[2]}\n}}" for c in commands
        )
        text = text.replace(test.config.test_source_root, f"{BUNDLE}/test")
        Path(f"{base}.run").write_text(text, encoding="utf-8")
        if not self.run:
            return lit.Test.Result(lit.Test.UNSUPPORTED, f"built into {self.bundle}")
        ran = subprocess.run(
            [sys.executable, self.bundle / "run", name],
            capture_output=True,
            text=True,
            check=False,
        )
        code = lit.Test.FAIL if ran.returncode else lit.Test.PASS
        return lit.Test.Result(code, ran.stdout + ran.stderr)

    @staticmethod
    def files_of(base):
        return list(base.parent.glob(glob.escape(base.name) + ".*"))

    @staticmethod
    def expand(test, script, base, first):
        rest = TestRunner.getDefaultSubstitutions(test, str(base.parent), str(base))
        features = dict.fromkeys(test.config.available_features, True)
        return TestRunner.applySubstitutions(script, first + rest, features, 10)

    def strip(self, base, config):
        for output in self.files_of(base):
            for path in output.rglob("*") if output.is_dir() else [output]:
                program = path.is_file() and path.stat().st_mode & 0o100
                if program and path.read_bytes().startswith(b"\x7fELF"):
                    subprocess.run([f"{config.llvm_bin}/llvm-strip", path], check=True)
