//! The samplers on work whose profile is known.

use std::hint::black_box;
use std::time::Duration;

use tourlab_probe::sampler::{Profile, ProfileError, Sampler, Settings, profile};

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

fn descend_on_another_thread() {
    std::thread::spawn(|| descend(20)).join().unwrap();
}

#[test]
fn pprof_sees_other_threads_and_folds_recursion() {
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
    let mut settings = settings(Sampler::Auto, 0);
    settings.min_samples = 1000;
    let outcome = profile(&settings, &mut || {});
    assert!(
        matches!(outcome, Err(ProfileError::TooFewSamples { needed: 1000, .. })),
        "{outcome:?}"
    );
}
