//! Which instruments work here, found by trying them.

use super::{Finding, State};
use crate::counters::{self, Reading, Source};
use crate::sampler::{Settings, by_events::Rings, disassembly::objdump};
use crate::{Gap, callgrind};

pub(super) fn examine() -> Vec<Finding> {
    let readings = counters::count_exactly(&mut |counters| {
        counters.enable();
        std::hint::black_box((0..10_000).map(std::hint::black_box).sum::<u64>());
        counters.disable();
    });
    let simulation = callgrind::availability()
        .map(|version| format!("{version} simulates instructions, branches and caches"));
    let sampler = Rings::open(&Settings::default())
        .map(|_| "perf events give inlined frames, source lines and instructions".to_owned());
    let disassembler =
        objdump(&["--version".as_ref()]).map(|_| "objdump shows the hot instructions".to_owned());
    vec![
        hardware_counters(&readings),
        instrument("simulation", simulation, "there are no simulated counts or cache models"),
        instrument("sampler", sampler, "profiles use pprof and show only real frames"),
        instrument("disassembler", disassembler, "hot instructions cannot be shown"),
    ]
}

fn instrument(topic: &str, outcome: Result<String, Gap>, loss: &str) -> Finding {
    match outcome {
        Ok(meaning) => Finding::ok(topic, meaning),
        Err(Gap { cause, advice }) => Finding {
            state: State::Missing,
            ..Finding::warning(topic, format!("{cause}, so {loss}"), advice)
        },
    }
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
    match readings.iter().find_map(|reading| reading.gap.clone()) {
        None => Finding::ok(TOPIC, format!("counting {counted}")),
        Some(gap) if counted.is_empty() => {
            instrument(TOPIC, Err(gap), "cycles and real misses cannot be counted")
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

    #[test]
    fn a_partial_pmu_is_told_from_a_whole_one_and_from_none() {
        let readings = [
            Reading::counted("cycles", 9, Source::Hardware),
            Reading::unavailable("branches", Gap::new("cause", "advice")),
        ];
        assert_eq!(hardware_counters(&readings[..1]).state, State::Ok);
        assert_eq!(hardware_counters(&readings[1..]).state, State::Missing);
        assert_eq!(
            hardware_counters(&readings).meaning,
            "counting cycles, but not branches: cause"
        );
    }
}
