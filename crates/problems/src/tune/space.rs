//! Where to look next.
//!
//! Scaling all three weights changes no move order, so the space has two dimensions: the logarithms
//! of w1 / w2 and of w3 / w2. Each is chosen by a tree-structured Parzen estimator (Bergstra,
//! Bardenet, Bengio and Kégl, 2011). A proposal depends on the seed and the trials before it and on
//! nothing else, so a resumed run goes on as if it had never stopped.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tourlab_records::tuning::{Sampler, TrialRow, Weights};

use tourlab_lab::{Error, Result};

/// How far a ratio may lie from 1, in powers of ten. Further out, a weight only breaks ties.
const DECADES: f64 = 2.0;
/// The estimators need something to go on, so the first trials are random.
const RANDOM_TRIALS: usize = 12;

/// The weights of the trial that follows `trials`.
pub(super) fn propose(sampler: Sampler, seed: u64, trials: &[TrialRow]) -> Result<Weights> {
    let number = trials.len() as u64;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ number.reverse_bits());
    let mut along = |axis: usize| {
        if sampler == Sampler::Random || trials.len() < RANDOM_TRIALS {
            return Ok(rng.random_range(-DECADES..DECADES));
        }
        let range = tpe::range(-DECADES, DECADES).map_err(Error::failure)?;
        let mut optimiser = tpe::TpeOptimizer::new(tpe::parzen_estimator(), range);
        for trial in trials {
            optimiser.tell(place_of(trial.weights())[axis], trial.score).map_err(Error::failure)?;
        }
        optimiser.ask(&mut rng).map_err(Error::failure)
    };
    Ok(weights_at([along(0)?, along(1)?]))
}

/// Weights that add up to about 1. They are rounded here, so that what is printed is what ran.
fn weights_at([degree, penalty]: [f64; 2]) -> Weights {
    let weights = [10_f64.powf(degree), 1.0, 10_f64.powf(penalty)];
    let sum: f64 = weights.iter().sum();
    let three_digits = |weight: f64| format!("{weight:.2e}").parse().unwrap_or(weight);
    Weights(weights.map(|weight| three_digits(weight / sum)))
}

/// Rounding can carry weights just outside the space, so their place is clamped.
fn place_of(Weights([degree, reach, penalty]): Weights) -> [f64; 2] {
    [degree, penalty].map(|weight| (weight / reach).log10().clamp(-DECADES, DECADES.next_down()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Trials scored by their distance from `goal`.
    fn search(sampler: Sampler, seed: u64, goal: [f64; 2]) -> Vec<TrialRow> {
        let mut trials = Vec::new();
        for trial in 0..60 {
            let weights = propose(sampler, seed, &trials).unwrap();
            let ([x, y], [w1, w2, w3]) = (place_of(weights), weights.0);
            let score = f64::hypot(x - goal[0], y - goal[1]);
            trials.push(TrialRow { trial, w1, w2, w3, score, ..TrialRow::default() });
        }
        trials
    }

    #[test]
    fn tpe_comes_much_closer_than_random_search_in_as_many_trials() {
        let distance = |sampler| -> f64 {
            let best = |seed| TrialRow::best(&search(sampler, seed, [-1.2, 0.7])).unwrap().score;
            (0..20).map(best).sum()
        };
        assert!(distance(Sampler::Tpe) < 0.6 * distance(Sampler::Random));
    }

    #[test]
    fn a_seed_fixes_the_trials_even_when_the_best_lie_in_a_corner() {
        let trials = |seed| search(Sampler::Tpe, seed, [DECADES, -DECADES]);
        assert_eq!(trials(1), trials(1));
        assert_ne!(trials(1)[0], trials(2)[0]);
    }

    #[test]
    fn scaled_weights_are_one_place_and_print_briefly() {
        let place = place_of(Weights([3.0, 5.0, 2.0]));
        assert_eq!(weights_at(place).to_string(), "0.3,0.5,0.2");
        assert_eq!(weights_at([-2.0, 0.0]).to_string(), "0.00498,0.498,0.498");
    }
}
