//! The counters on made-up PMUs, for the cases that no one machine has.

use std::io;
use std::sync::{Arc, Mutex, Weak};

use super::event::{Event, Vendor};
use super::pmu::{Group, Pmu, Tally};
use super::{Counters, Processor, Reading, Source};

const MILLISECOND: u64 = 1_000_000;

/// Every event occurs once a nanosecond, so the true total of each is the time worked.
#[derive(Default)]
struct FakePmu {
    /// How many counters it claims to have, and how many of them something else is using.
    counters: usize,
    taken: usize,
    missing: Vec<Event>,
    /// The error for a missing event, if it is not `ENOENT`.
    refusal: Option<i32>,
    /// These open and run, but a hypervisor keeps them at 0.
    filtered: Vec<Event>,
    groups: Mutex<Vec<Weak<FakeGroup>>>,
}

#[derive(Default)]
struct FakeGroup {
    size: usize,
    is_filtered: Vec<bool>,
    state: Mutex<(bool, Tally)>,
}

impl FakePmu {
    fn with(counters: usize) -> Self {
        Self { counters, ..Self::default() }
    }

    /// Lets `ns` pass, `here_ns` of them with the work on this PMU's cores. Groups that fit take
    /// equal turns.
    fn pass(&self, ns: u64, here_ns: u64) {
        let groups: Vec<_> = self.groups.lock().unwrap().iter().filter_map(Weak::upgrade).collect();
        let free = self.counters - self.taken;
        let wanted: usize = groups.iter().map(|it| it.size).filter(|&size| size <= free).sum();
        for group in &groups {
            let (is_on, tally) = &mut *group.state.lock().unwrap();
            let turns_ns = here_ns * free as u64 / wanted.max(free).max(1) as u64;
            let running_ns = if group.size <= free { turns_ns } else { 0 };
            if *is_on {
                tally.enabled_ns += ns;
                tally.running_ns += running_ns;
                tally.count += running_ns;
            }
        }
    }
}

impl Pmu for FakePmu {
    fn open(&self, events: &[Event]) -> io::Result<Box<dyn Group>> {
        if self.counters == 0 || events.iter().any(|event| self.missing.contains(event)) {
            return Err(io::Error::from_raw_os_error(self.refusal.unwrap_or(libc::ENOENT)));
        } else if events.len() > self.counters {
            return Err(io::Error::from_raw_os_error(libc::EINVAL));
        }
        let is_filtered = events.iter().map(|event| self.filtered.contains(event)).collect();
        let group = Arc::new(FakeGroup { size: events.len(), is_filtered, ..FakeGroup::default() });
        self.groups.lock().unwrap().push(Arc::downgrade(&group));
        Ok(Box::new(group))
    }
}

impl Group for Arc<FakeGroup> {
    fn switch(&self, on: bool) {
        self.state.lock().unwrap().0 = on;
    }

    fn read(&self, member: usize) -> io::Result<Tally> {
        let tally = self.state.lock().unwrap().1;
        Ok(if self.is_filtered[member] { Tally { count: 0, ..tally } } else { tally })
    }
}

/// Two windows of `window_ns`, spread evenly over the types of core, with uncounted work between.
fn work(pmus: &[FakePmu], counters: &Counters, window_ns: u64) {
    let pass = || pmus.iter().for_each(|pmu| pmu.pass(window_ns, window_ns / pmus.len() as u64));
    for _ in 0..2 {
        counters.enable();
        pass();
        counters.disable();
        pass();
    }
}

fn processor<const N: usize>(pmus: [FakePmu; N], vendor: Vendor) -> Processor<FakePmu> {
    Processor::proved(pmus.into(), vendor, |pmus, counters| work(pmus, counters, 900))
}

fn readings_on(processor: &Processor<FakePmu>, window_ns: u64) -> Vec<Reading> {
    let counters = processor.open(&Event::GROUPS);
    work(&processor.pmus, &counters, window_ns);
    counters.read().into_iter().filter(|reading| reading.source != Source::Software).collect()
}

fn hardware_readings<const N: usize>(pmus: [FakePmu; N], window_ns: u64) -> Vec<Reading> {
    readings_on(&processor(pmus, Vendor::Intel), window_ns)
}

#[track_caller]
fn assert_counted(readings: &[Reading], value: u64, scaled: bool) {
    assert!(!readings.is_empty());
    for it in readings {
        assert_eq!((it.value, it.source, it.scaled), (Some(value), Source::Hardware, scaled));
    }
}

#[track_caller]
fn assert_unavailable(readings: &[Reading], cause: &str) {
    assert!(!readings.is_empty());
    for reading in readings {
        assert_eq!((reading.value, reading.source), (None, Source::Unavailable));
        assert!(reading.gap.as_ref().unwrap().cause.contains(cause), "{reading:?}");
    }
}

#[test]
fn enough_counters_give_exact_totals() {
    assert_counted(&hardware_readings([FakePmu::with(9)], 500), 1000, false);
}

#[test]
fn two_counters_are_shared_and_the_totals_scaled() {
    let readings = hardware_readings([FakePmu::with(2)], 9 * MILLISECOND);
    assert_counted(&readings, 18 * MILLISECOND, true);
}

#[test]
fn short_windows_are_not_scaled() {
    assert_unavailable(&hardware_readings([FakePmu::with(2)], 9000), "no counter was free");
}

#[test]
fn a_pair_that_never_gets_counters_is_not_zero() {
    let readings = hardware_readings([FakePmu { taken: 1, ..FakePmu::with(2) }], MILLISECOND);
    assert_unavailable(&readings[..4], "no counter was free");
    assert_counted(&readings[4..5], 2 * MILLISECOND, false);
}

#[test]
fn repeating_the_work_makes_every_total_exact() {
    for (counters, taken, expected_runs) in [(9, 0, 1), (2, 0, 6), (2, 1, 13), (1, 0, 14)] {
        let processor = processor([FakePmu { taken, ..FakePmu::with(counters) }], Vendor::Intel);
        let mut runs = 0;
        let readings = processor.count_exactly(&mut |counters| {
            runs += 1;
            work(&processor.pmus, counters, 900);
            1
        });
        assert_counted(&readings[..9], 1800, false);
        assert_eq!(runs, expected_runs);
    }
}

#[test]
fn a_missing_event_does_not_take_its_partner_with_it() {
    let pmu = FakePmu { missing: vec![Event::LlcMisses], ..FakePmu::with(9) };
    let readings = hardware_readings([pmu], 500);
    assert_counted(&readings[..8], 1000, false);
    assert_unavailable(&readings[8..], "does not have the event");
}

#[test]
fn no_pmu_is_told_from_a_missing_event() {
    assert_unavailable(&hardware_readings([FakePmu::with(0)], 500), "no performance monitoring");
}

#[test]
fn hybrid_cores_add_up_and_are_never_scaled_across_types() {
    let small_cores = FakePmu { missing: vec![Event::LlcMisses], ..FakePmu::with(9) };
    let readings = hardware_readings([FakePmu::with(9), small_cores], MILLISECOND);
    assert_counted(&readings[..8], 2 * MILLISECOND, false);
    assert_unavailable(&readings[8..], "type of core");
}

#[test]
fn counters_that_were_never_enabled_have_no_values() {
    let counters = processor([FakePmu::with(9)], Vendor::Intel).open(&Event::GROUPS);
    assert_unavailable(&counters.read(), "never switched on");
}

#[test]
fn runs_of_unequal_work_are_all_brought_to_that_of_the_first() {
    let (processor, mut amount) = (processor([FakePmu::with(2)], Vendor::Intel), 0);
    let readings = processor.count_exactly(&mut |counters| {
        amount += 1;
        work(&processor.pmus, counters, 900 * amount);
        amount
    });
    assert_counted(&readings[..9], 1800, true);
}

#[test]
fn a_filtered_event_is_unavailable_and_a_true_zero_is_counted() {
    for counters in [9, 2] {
        let pmu = FakePmu { filtered: vec![Event::CacheMisses], ..FakePmu::with(counters) };
        let readings = hardware_readings([pmu], 9 * MILLISECOND);
        assert_unavailable(&readings[4..5], "did not count it on work that must cause it");
        assert_counted(&readings[5..], 18 * MILLISECOND, counters == 2);
    }
    // It passes its proof, and then meets work that causes no miss.
    let mut processor = processor([FakePmu::with(9)], Vendor::Intel);
    processor.pmus[0].filtered = vec![Event::CacheMisses];
    assert_counted(&readings_on(&processor, 500)[4..5], 0, false);
}

#[test]
fn the_lack_of_last_level_events_is_explained_for_zen_and_for_an_intel_guest() {
    for (vendor, refusal, cause) in [
        (Vendor::AmdZen, libc::ENOENT, "AMD Zen have no event"),
        (Vendor::Intel, libc::ENXIO, "does not have the event"),
    ] {
        let missing = vec![Event::LlcAccesses, Event::LlcMisses];
        let pmu = FakePmu { missing, refusal: Some(refusal), ..FakePmu::with(9) };
        assert_unavailable(&readings_on(&processor([pmu], vendor), 500)[7..], cause);
    }
}
