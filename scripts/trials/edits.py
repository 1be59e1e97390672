#!/usr/bin/env python3
"""Gates twenty real edits to `bitmask`, and counts the regressions found in untouched solvers.

Each edit moves the other solvers' code about, and should move none of their times. The edits are
made in a clone under FOLDER, and a second run goes on where the first stopped.
"""

import argparse
import csv
import subprocess
from pathlib import Path

SOLVER = "bitmask"
CHECKOUT = Path(__file__).resolve().parents[2]

# The file in the solver's folder, the text to find there, and what to put in its place.
EDITS = [
    ("mod.rs", "RENUMBERING: u64 = 128", "RENUMBERING: u64 = 1000"),
    ("mod.rs", "#[inline(always)]\n    fn place", "#[inline(never)]\n    fn place"),
    ("mod.rs", "#[inline(always)]\n    fn retreat", "#[inline(never)]\n    fn retreat"),
    ("mod.rs", "#[inline(always)]\n    fn consider", "#[inline(never)]\n    fn consider"),
    ("mod.rs", "    fn search_region", "    #[inline(never)]\n    fn search_region"),
    ("mod.rs", "frames: Vec::with_capacity(squares)", "frames: Vec::new()"),
    ("mod.rs", "if large && depth > too_wide", "if large && depth + 8 > too_wide"),
    ("mod.rs", "untried &= untried - 1", "untried ^= 1 << untried.trailing_zeros()"),
    ("mod.rs", "self.meter.spend(placed);", 'assert!(self.meter.spend(placed), "{placed}");'),
    ("region.rs", "sort_unstable()", "sort()"),
    ("region.rs", "sort_unstable()", "sort_by_cached_key(|&square| square)"),
    ("region.rs", "    fn include", "    #[inline(never)]\n    fn include"),
    ("region.rs", "    pub fn gather", "    #[cold]\n    pub fn gather"),
    (
        "region.rs",
        "        self.squares.sort",
        "        self.bits.fill(OUTSIDE);\nself.squares.sort",
    ),
    ("region.rs", "squares: Vec::with_capacity(WORD)", "squares: Vec::new()"),
    ("kernel.rs", "STACK: usize = 2 * WORD", "STACK: usize = 8 * WORD"),
    ("kernel.rs", "STACK: usize = 2 * WORD", "STACK: usize = WORD + 3"),
    ("kernel.rs", '"bmi1,popcnt"', '"popcnt"'),
    (
        "kernel.rs",
        "select(condition, yes.free, no.free)",
        "[no.free, yes.free][condition as usize]",
    ),
    ("kernel.rs", "fuel_left -= 1;", "fuel_left = std::hint::black_box(fuel_left) - 1;"),
]


def gate(tourlab: Path, clone: Path, edit: tuple[str, str, str], out: Path) -> None:
    name, old, new = edit
    subprocess.run(["git", "checkout", "--quiet", "."], cwd=clone, check=True)
    file = clone / "crates/knight/src/solvers" / SOLVER / name
    text = file.read_text()
    if old not in text:
        raise SystemExit(f"{name} no longer holds {old!r}; update this edit")
    file.write_text(text.replace(old, new, 1))
    flags = ["--against", "HEAD", "--no-shortcut", "--no-profile", "--runs", "2", "--out", str(out)]
    ran = subprocess.run(
        [tourlab, "bench", *flags], cwd=clone, capture_output=True, text=True, check=False
    )
    if ran.returncode not in (0, 3):
        raise SystemExit(ran.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tourlab", type=Path, help="a release build of tourlab")
    parser.add_argument("folder", type=Path, help="where the clone and the runs go")
    parser.add_argument("--first", type=int, default=len(EDITS), help="stop after so many edits")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    clone = folder / "clone"
    if not clone.exists():
        subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)

    failed = 0
    edits = EDITS[: arguments.first]
    for number, edit in enumerate(edits, 1):
        out = folder / f"edit-{number:02}"
        if not (out / "comparison.csv").exists():
            gate(arguments.tourlab.resolve(), clone, edit, out)
        with (out / "comparison.csv").open() as table:
            rows = [row for row in csv.DictReader(table) if row["solver"] != SOLVER]
        slower = [f"{row['solver']} on {row['case']}" for row in rows if row["verdict"] == "slower"]
        worst = max(abs(float(row["ratio"]) - 1) for row in rows)
        print(f"edit {number:2}: furthest untouched ratio {worst:.2%} from 1; slower: {slower}")
        failed += bool(slower)
    print(f"an untouched solver failed the gate after {failed} of {len(edits)} edits")


if __name__ == "__main__":
    main()
