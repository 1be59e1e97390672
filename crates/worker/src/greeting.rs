//! What this worker says of itself as it starts.

use tourlab_search::SolverInfo;

use crate::{Family, Hello, PROTOCOL, SolverCard};

pub(crate) fn hello() -> Hello {
    let cards = |family: Family| family.solvers().into_iter().map(move |info| card(family, info));
    let variants = tourlab_variants::VARIANTS.iter();
    Hello {
        protocol: PROTOCOL,
        compiler: env!("TOURLAB_COMPILER").to_owned(),
        flags: env!("TOURLAB_FLAGS").split('\t').map(String::from).collect(),
        solvers: Family::ALL.into_iter().flat_map(cards).collect(),
        variants: variants.map(|entry| card(Family::Tour, &entry.info)).collect(),
    }
}

pub(crate) fn card(family: Family, info: &SolverInfo) -> SolverCard {
    SolverCard {
        problem: family.name().to_owned(),
        name: info.name.to_owned(),
        counts: info.counts || family == Family::Queens,
        complete: info.complete,
        threaded: info.threaded,
        seeded: info.seeded && family == Family::Tour,
        any_rules: info.any_rules,
        max_size: info.max_size,
    }
}
