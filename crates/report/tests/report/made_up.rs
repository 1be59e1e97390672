//! Records to test on. Nothing here was measured.

use tourlab_records::*;

pub const SOLVERS: [&str; 5] = ["naive", "bitmask", "warnsdorff", "hybrid", "atomic"];

pub fn case(id: &str, size: usize) -> CaseInfo {
    CaseInfo {
        id: id.into(),
        problem: "tour".into(),
        family: id.into(),
        threads: 1,
        size,
        max_nodes: Some(20_000_000),
        ..Default::default()
    }
}

pub fn solved(case: &str, solver: &str, ns: f64) -> SummaryRow {
    SummaryRow {
        success_rate: 1.0,
        mean_time_ns: Some(ns),
        mean_nodes: Some((ns / 8.0).round()),
        median_time_ns: Some(ns * 0.98),
        stddev_time_ns: Some(ns * 0.04),
        min_time_ns: Some((ns * 0.9) as u64),
        max_time_ns: Some((ns * 1.3) as u64),
        budget_hits: 0,
        bound_time_ns: None,
        bound_nodes: None,
        ..over_budget(case, solver)
    }
}

pub fn over_budget(case: &str, solver: &str) -> SummaryRow {
    SummaryRow {
        problem: "tour".into(),
        case: case.into(),
        solver: solver.into(),
        runs: 10,
        ns_per_node: Some(1.5 * solver.len() as f64),
        budget_hits: 10,
        bound_time_ns: Some(2.5e8),
        bound_nodes: Some(2e7),
        peak_heap_bytes: Some(2048),
        ..Default::default()
    }
}

pub fn counter(case: &str, solver: &str, event: &str, value: f64) -> CounterRow {
    CounterRow {
        case: case.into(),
        solver: solver.into(),
        event: event.into(),
        value: Some(value),
        source: Source::Simulated,
        nodes: Some(1000),
        per_node: Some(value / 1000.0),
        model: "zen4".into(),
        ..Default::default()
    }
}

pub fn profile(name: &str, folded: &str, solves: u64) -> Profile {
    let excerpt = [
        "    while let Some(top) = stack.last() {",
        "        let next = top.moves & !seen;",
        "    }",
    ];
    Profile {
        name: name.into(),
        case: "b0".into(),
        solver: "hybrid".into(),
        sampler: "perf".into(),
        event: "time".into(),
        samples: 1000,
        solves,
        folded: folded.into(),
        hot_lines: vec![HotLine {
            file: "src/hybrid.rs".into(),
            line: 41,
            function: "search".into(),
            samples: 420,
            excerpt_from: 40,
            excerpt: excerpt.map(String::from).into(),
        }],
        ..Default::default()
    }
}

/// Five solvers on boards `b0`, `b1` and so on. The first two finish only every third board.
pub fn suite(boards: usize) -> Records {
    let info = RunInfo {
        suite: "made-up".into(),
        started: "2000-01-01T00:00:00Z".into(),
        command: ["tourlab", "bench", "--case", "b*"].map(String::from).into(),
        solvers: SOLVERS.map(String::from).into(),
        host: Host {
            hostname: "one".into(),
            cpu: "Made-up CPU".into(),
            cores: 2,
            ..Default::default()
        },
        ..Default::default()
    };
    let mut records = Records { info, ..Default::default() };
    for board in 0..boards {
        let (id, size) = (format!("b{board}"), (board % 28 + 5).pow(2));
        records.info.cases.push(case(&id, size));
        for (solver, ns) in SOLVERS.into_iter().zip([4e5, 1e5, 40.0, 160.0, 200.0]) {
            let ns = ns * size as f64 * (1.0 + (board * 7 % 11) as f64 / 10.0);
            let is_cut = ns > 1e6 && board % 3 != 0;
            records.summary.push(if is_cut {
                over_budget(&id, solver)
            } else {
                solved(&id, solver, ns)
            });
            let events = [
                ("instructions", 9e4),
                ("l1d-accesses", 3e4),
                ("l1d-misses", (size * solver.len()) as f64 / 9.0),
            ];
            records
                .counters
                .extend(events.map(|(event, value)| counter(&id, solver, event, value)));
            records.counters.push(CounterRow {
                value: None,
                per_node: None,
                source: Source::Unavailable,
                advice: "Use a machine with a PMU.".into(),
                ..counter(&id, solver, "cycles", 0.0)
            });
            let (case, solver) = (id.clone(), solver.to_owned());
            records.memory.push(MemoryRow {
                case: case.clone(),
                solver: solver.clone(),
                state_bytes: Some(64),
                ..Default::default()
            });
        }
    }
    records.profiles = vec![profile(
        "hybrid",
        "solve;search;reach 500\nsolve;search;prune 250\nsolve;tables 250\n",
        100,
    )];
    records
}

/// The suite with a comparison in which `hybrid` has this verdict and the rest are unchanged.
pub fn compared(boards: usize, verdict: Verdict, ratio: f64) -> Records {
    let mut records = suite(boards);
    let judged = |solver: &str| {
        let (verdict, ratio) =
            if solver == "hybrid" { (verdict, ratio) } else { (Verdict::Unchanged, 1.001) };
        (verdict, Some(ratio), Some(ratio - 0.006), Some(ratio + 0.006))
    };
    let rows = records.summary.iter().map(|row| {
        let (verdict, ratio, low, high) = judged(&row.solver);
        let (case, solver) = (row.case.clone(), row.solver.clone());
        let counter_source = Source::Simulated;
        ComparisonRow {
            case,
            solver,
            ratio,
            low,
            high,
            verdict,
            basis: Basis::Solve,
            instructions_ratio: ratio,
            counter_source,
            ..Default::default()
        }
    });
    let solvers = SOLVERS.map(|solver| {
        let (verdict, ratio, low, high) = judged(solver);
        SolverVerdict { solver: solver.into(), ratio, low, high, verdict, ..Default::default() }
    });
    records.comparison = Some(Comparison {
        old: Side { label: "main".into(), ..Default::default() },
        new: Side { label: "working tree".into(), ..Default::default() },
        threshold: 0.005,
        band: 0.02,
        confidence: 0.99,
        solvers: solvers.into(),
        regressions: Vec::from_iter(
            (verdict == Verdict::Slower).then(|| "hybrid is slower".into()),
        ),
        rows: rows.collect(),
        ..Default::default()
    });
    let old = profile(
        "hybrid-old",
        "solve;search;reach 400\nsolve;search;prune 600\nsolve;tables 500\n",
        200,
    );
    records.profiles.push(Profile { old_side_of: Some("hybrid".into()), ..old });
    records
}

/// `atomic` on 1, 2 and 4 threads.
pub fn threaded() -> Records {
    let mut records = Records::default();
    for (threads, ns) in [(1, 8e8), (2, 4.2e8), (4, 2.5e8)] {
        let id = format!("count-t{threads}");
        records.info.cases.push(CaseInfo { family: "count".into(), threads, ..case(&id, 36) });
        records.summary.push(solved(&id, "atomic", ns));
    }
    records
}

/// The small suite as run on `host` on a day of January, with every time multiplied.
pub fn on_host(host: &str, day: u32, slowness: f64) -> (String, Records) {
    let mut records = suite(3);
    records.info.host.hostname = host.into();
    records.info.started = format!("2000-01-{day:02}T00:00:00Z");
    for row in &mut records.summary {
        row.mean_time_ns = row.mean_time_ns.map(|ns| ns * slowness);
    }
    (format!("{host}-{day}"), records)
}
