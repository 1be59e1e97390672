//! Which instruments work here, found by trying them.

use super::Finding;
use crate::counters::hardware::absent_by_design;
use crate::counters::{self, Reading, Source};
use crate::sampler::{Settings, by_events::Rings, disassembly::objdump};
use crate::{Gap, callgrind};

pub(super) fn examine() -> Vec<Finding> {
    let readings = counters::count_exactly(&mut |counters| {
        counters.enable();
        std::hint::black_box((0..10_000).map(std::hint::black_box).sum::<u64>());
        counters.disable();
        1
    });
    let simulation = callgrind::Simulator::native()
        .and_then(|_| callgrind::temporary_folder())
        .map(|_| "valgrind simulates instructions, branches and caches".to_owned());
    let sampler = Rings::open(&Settings::default())
        .map(|_| "perf events give inlined frames, source lines and instructions".to_owned());
    let disassembler = objdump("objdump", &["--version".as_ref()])
        .map(|_| "objdump shows the hot instructions".to_owned());
    vec![
        hardware_counters(&readings),
        Finding::of_instrument(
            "simulation",
            simulation,
            "there are no simulated counts or cache models",
        ),
        Finding::of_instrument("sampler", sampler, "profiles use pprof and show only real frames"),
        Finding::of_instrument("disassembler", disassembler, "hot instructions cannot be shown"),
    ]
}

fn hardware_counters(readings: &[Reading]) -> Finding {
    const TOPIC: &str = "hardware counters";
    let list = |source| {
        let described = |reading: &Reading| match &reading.meaning {
            Some(meaning) => format!("{} ({meaning})", reading.event),
            None => reading.event.clone(),
        };
        let events = readings.iter().filter(|reading| reading.source == source);
        events.map(described).collect::<Vec<_>>().join(", ")
    };
    let counted = list(Source::Hardware);
    let mut gaps = readings.iter().filter_map(|reading| reading.gap.clone());
    match gaps.find(|gap| *gap != absent_by_design()) {
        None => Finding::ok(TOPIC, format!("counting {counted}")),
        Some(gap) if counted.is_empty() => {
            Finding::of_instrument(TOPIC, Err(gap), "cycles are estimated, and misses simulated")
        }
        Some(Gap { cause, advice }) => {
            let meaning =
                format!("counting {counted}, but not {}: {cause}", list(Source::Unavailable));
            Finding::warning(TOPIC, meaning, advice)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doctor::State;

    #[test]
    fn a_partial_pmu_is_told_from_a_whole_one_and_from_none() {
        let readings = [
            Reading::counted("cycles", 9, Source::Hardware),
            Reading::unavailable("branches", Gap::new("cause", "advice")),
        ];
        assert_eq!(hardware_counters(&readings[..1]).state, State::Ok);
        let on_zen = [readings[0].clone(), Reading::unavailable("llc-misses", absent_by_design())];
        assert_eq!(hardware_counters(&on_zen).state, State::Ok);
        assert_eq!(hardware_counters(&readings[1..]).state, State::Missing);
        assert_eq!(
            hardware_counters(&readings).meaning,
            "counting cycles, but not branches: cause"
        );
    }
}
