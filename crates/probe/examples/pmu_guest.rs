//! What QEMU's ARM64 PMU should give: cycles and instructions, and no other event.
//!
//! `scripts/test-pmu-guest` boots this program as a guest's `init`. With `-icount`, QEMU counts
//! instructions exactly. It is an example and not a test because it passes nowhere else.
#![allow(unsafe_code)]

use std::hint::black_box;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use tourlab_probe::counters::{Counters, Reading, Source, count_exactly};
use tourlab_probe::sampler::{self, Event, ProfileError, Sampler, Settings};

const NOBODY: u32 = 65534;
const ROUNDS: u64 = 5_000_000;

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("--allowed") => {
            check_events();
            check_totals();
            check_sampler();
        }
        Some("--refused") => check_refusal(),
        _ => init(),
    }
}

/// Runs the checks as an ordinary user, with perf events allowed and then refused.
fn init() {
    assert_eq!(std::process::id(), 1, "run this through scripts/test-pmu-guest");
    for (kind, folder) in [(c"proc", c"/proc"), (c"sysfs", c"/sys"), (c"tmpfs", c"/tmp")] {
        // SAFETY: the strings end in NUL, and these file systems take no options.
        let status = unsafe {
            libc::mount(kind.as_ptr(), folder.as_ptr(), kind.as_ptr(), 0, std::ptr::null())
        };
        assert_eq!(status, 0, "cannot mount {folder:?}");
    }
    for (paranoia, checks) in [("2", "--allowed"), ("3", "--refused")] {
        std::fs::write("/proc/sys/kernel/perf_event_paranoid", paranoia).unwrap();
        let status = Command::new("/init").arg(checks).uid(NOBODY).gid(NOBODY).status().unwrap();
        assert!(status.success());
    }
    println!("pmu-guest: all checks passed");
}

/// Two instructions a round, in assembly so that no compiler can change that.
#[inline(never)]
fn spin(rounds: u64) {
    // SAFETY: the loop changes only the register that it is given, and the flags.
    unsafe {
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("2: subs {0}, {0}, #1", "b.ne 2b", inout(reg) black_box(rounds) => _);
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("2: dec {0}", "jnz 2b", inout(reg) black_box(rounds) => _);
    }
}

fn count(work: impl Fn()) -> Vec<Reading> {
    count_exactly(&mut |counters: &Counters| {
        for _ in 0..2 {
            counters.enable();
            work();
            counters.disable();
            spin(ROUNDS);
        }
        1
    })
}

fn check_events() {
    for Reading { event, value, source, gap, .. } in count(|| spin(ROUNDS)) {
        println!("pmu-guest: {event:<16} {source:<11} {value:?}");
        match event.as_str() {
            "cycles" | "instructions" => assert!(source == Source::Hardware && value > Some(0)),
            "task-clock" | "page-faults" | "context-switches" => {
                assert_eq!(source, Source::Software)
            }
            _ => {
                assert_eq!((source, value), (Source::Unavailable, None));
                assert_eq!(gap.unwrap().cause, "this PMU does not have the event");
            }
        }
    }
}

fn check_totals() {
    let instructions = |readings: Vec<Reading>| {
        readings.iter().find(|it| it.event == "instructions").and_then(|it| it.value).unwrap()
    };
    let expected = 2 * 2 * ROUNDS;
    let here = instructions(count(|| spin(ROUNDS)));
    let elsewhere = instructions(count(|| std::thread::spawn(|| spin(ROUNDS)).join().unwrap()));
    println!(
        "pmu-guest: of {expected} instructions, counted {here}, and {elsewhere} on new threads"
    );
    println!("pmu-guest: an empty window counts {}", instructions(count(|| {})) / 2);
    assert!([here, elsewhere].iter().all(|counted| counted.abs_diff(expected) * 50 <= expected));
}

#[inline(always)]
fn heavy() {
    spin(300_000);
}

#[inline(always)]
fn light() {
    spin(100_000);
}

fn profile(event: Event) -> Result<sampler::Profile, ProfileError> {
    let mut settings = Settings::default();
    (settings.event, settings.duration) = (event, Duration::from_millis(400));
    sampler::profile(&settings, &mut || {
        heavy();
        light();
        black_box(());
    })
}

fn check_sampler() {
    for event in [Event::TaskClock, Event::Cycles] {
        let profile = profile(event).unwrap();
        let percent = 100 * profile.stacks[0].samples / profile.samples;
        let stack = profile.stacks[0].frames.join(";");
        println!("pmu-guest: {percent}% of {} {event} samples are in {stack}", profile.samples);
        assert!(stack.ends_with("heavy;pmu_guest::spin") && (70..=80).contains(&percent));
    }
    let error = profile(Event::BranchMisses).unwrap_err().to_string();
    assert!(error.contains("no PMU that can sample branch-misses"), "{error}");
}

/// Level 3 is an addition of Debian's kernel, which refuses every perf event with EACCES.
fn check_refusal() {
    let gap = count(|| {})[0].gap.clone().unwrap();
    println!("pmu-guest: when refused: {gap}");
    assert!(gap.advice.contains("sysctl kernel.perf_event_paranoid=2"));
    let profile = profile(Event::TaskClock).unwrap();
    assert_eq!((profile.sampler, profile.fallback), (Sampler::Pprof, Some(gap)));
    assert!(profile.stacks[0].frames.ends_with(&["pmu_guest::spin".to_owned()]));
}
