//! The samplers on work whose profile is known.

use std::hint::black_box;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tourlab_probe::sampler::{Profile, ProfileError, Sampler, Settings, disassemble, profile};

/// pprof and the check of coverage see the whole process, so the tests take turns.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn settings(sampler: Sampler, milliseconds: u64) -> Settings {
    let mut settings = Settings::default();
    settings.sampler = sampler;
    settings.duration = Duration::from_millis(milliseconds);
    settings.min_samples = 10;
    settings
}

fn samples_in(profile: &Profile, function: &str) -> u64 {
    let stacks = profile.stacks.iter();
    let within = stacks.filter(|stack| stack.frames.iter().any(|name| name.ends_with(function)));
    within.map(|stack| stack.samples).sum()
}

#[inline(never)]
fn descend(depth: u32) -> u64 {
    if depth > 0 {
        return black_box(descend(black_box(depth - 1)));
    }
    (0..2_000_000).fold(0, |sum, term| black_box(sum ^ term))
}

#[inline(never)]
fn shallow() {
    black_box(descend(20));
}

fn descend_on_another_thread() {
    std::thread::spawn(shallow).join().unwrap();
}

#[test]
fn pprof_sees_other_threads_and_folds_recursion() {
    let _turn = alone();
    let profile = profile(&settings(Sampler::Pprof, 600), &mut descend_on_another_thread).unwrap();
    let folded = profile.folded();
    assert!(samples_in(&profile, "sampler::descend") > 0, "{folded}");
    assert!(
        !folded.contains("descend;sampler::descend;") && !folded.contains("signal"),
        "{folded}"
    );
    assert!(profile.hot_lines.is_empty(), "pprof's lines are wrong, so none may be shown");
    let stored = serde_json::to_string(&profile).unwrap();
    assert_eq!(serde_json::from_str::<Profile>(&stored).unwrap(), profile);
}

#[test]
fn too_few_samples_are_not_a_profile() {
    let _turn = alone();
    let mut settings = settings(Sampler::Auto, 0);
    settings.min_samples = 1000;
    let outcome = profile(&settings, &mut || {});
    assert!(
        matches!(outcome, Err(ProfileError::TooFewSamples { needed: 1000, .. })),
        "{outcome:?}"
    );
}

#[test]
fn pprof_refuses_events_that_it_cannot_sample() {
    let _turn = alone();
    let mut settings = settings(Sampler::Pprof, 0);
    settings.event = "branch-misses".parse().unwrap();
    let error = profile(&settings, &mut || {}).unwrap_err();
    assert_eq!(error.to_string(), "pprof cannot sample branch-misses; use the perf sampler");
}

/// The same loop in each function, so that their costs differ by the number of rounds alone.
#[collapse_debuginfo(yes)]
macro_rules! churn {
    ($state:ident, $rounds:literal) => {{
        let mut left = black_box($rounds);
        while left > 0 {
            $state = ($state ^ $state >> 29) % 0xffff_fffb * 0x9e37_79b1 + left;
            left -= 1;
        }
        $state
    }};
}

const HEAVY_LINE: u32 = line!() + 3;
#[inline(always)]
fn heavy(mut state: u64) -> u64 {
    churn!(state, 30_000)
}

#[inline(always)]
fn light(mut state: u64) -> u64 {
    churn!(state, 10_000)
}

#[inline(never)]
fn both() {
    black_box(light(heavy(black_box(1))));
}

/// A busy machine gives a thread fewer samples in the same time, so time is added until there are
/// enough: with 3,000, chance moves a share of 75% by about 0.8 points.
fn well_sampled(work: &mut dyn FnMut()) -> Profile {
    let mut settings = settings(Sampler::Perf, 2000);
    settings.min_samples = 3000;
    loop {
        match profile(&settings, work) {
            Err(ProfileError::TooFewSamples { .. }) if settings.duration.as_secs() < 32 => {
                settings.duration *= 2;
            }
            outcome => return outcome.unwrap(),
        }
    }
}

#[test]
#[ignore = "needs perf events"]
fn a_75_to_25_split_between_inlined_functions_is_seen_within_five_points() {
    let _turn = alone();
    let profile = well_sampled(&mut both);
    let percent = |samples| 100.0 * samples as f64 / profile.samples as f64;
    let (heavy, light) = (samples_in(&profile, "::heavy"), samples_in(&profile, "::light"));
    println!("{:.1} to {:.1}\n{}", percent(heavy), percent(light), profile.folded());
    assert!((percent(heavy) - 75.0).abs() < 5.0 && (percent(light) - 25.0).abs() < 5.0);
    assert!(profile.stacks[0].frames.ends_with(&["sampler::both".into(), "sampler::heavy".into()]));

    let hottest = &profile.hot_lines[0];
    assert!(hottest.file.ends_with("tests/sampler.rs"), "{hottest:?}");
    assert!(hottest.line == HEAVY_LINE, "{hottest:?}");
}

#[test]
#[ignore = "needs perf events"]
fn perf_unwinds_other_threads_and_marks_stacks_that_are_too_deep() {
    let _turn = alone();
    let profile = well_sampled(&mut || {
        let other = std::thread::spawn(shallow);
        black_box(descend(5000));
        other.join().unwrap();
    });
    let folded = profile.folded();
    println!("{folded}");
    assert!(samples_in(&profile, "sampler::shallow") > profile.samples / 5);
    assert!(samples_in(&profile, "[truncated]") > profile.samples / 5);
    assert!(folded.lines().any(|line| line.starts_with("sampler::shallow;sampler::descend")));
    assert!(profile.hot_lines.iter().all(|line| !line.file.contains("/library/")));
}

#[test]
#[ignore = "needs perf events and objdump"]
fn the_hottest_instruction_is_disassembled() {
    let _turn = alone();
    let profile = well_sampled(&mut both);
    let listings = disassemble(&profile, 10, "objdump").unwrap();
    let hottest = &profile.hot_instructions[0];
    let rows: Vec<_> = listings.iter().flat_map(|listing| &listing.rows).collect();
    let shown: Vec<_> = rows.iter().filter(|row| row.address == hottest.address).collect();
    assert_eq!((shown.len(), shown[0].samples), (1, hottest.samples));
    assert_eq!(listings[0].function, "sampler::both");
    assert!(rows.iter().any(|row| row.text.contains("mul")), "{rows:#?}");
}

#[test]
#[ignore = "needs perf events"]
fn threads_too_short_for_perf_events_are_owned_up_to_or_left_to_pprof() {
    let _turn = alone();
    // A fixed amount of work, however busy the machine. No thread lasts until its first sample.
    let work = &mut || {
        for _ in 0..3000 {
            black_box(light(1));
            for _ in 0..2 {
                std::thread::spawn(|| black_box(light(1))).join().unwrap();
            }
        }
    };
    let mut settings = settings(Sampler::Perf, 0);
    settings.frequency_hz = 500;
    assert!(profile(&settings, work).unwrap().blind_spot.is_some());

    settings.sampler = Sampler::Auto;
    let profile = profile(&settings, work).unwrap();
    assert_eq!(profile.sampler, Sampler::Pprof);
    assert!(profile.fallback.unwrap().cause.contains("short-lived threads"));
}
