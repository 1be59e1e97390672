//! A figure that is taken over runs: each solver in turn on each board, until the time is up.

use std::time::{Duration, Instant};

use tourlab_records::studies::SampleRow;

use super::claim::Measured;
use super::estimate::{self, Span};
use super::metric::{Average, Contrast, Metric};
use super::sample::{Obstacle, Sample, Subject};
use super::{Figure, Taken};
use crate::cores::Cores;
use crate::{Case, Contender, Progress};

/// The runs that make one independent sample. The seeds of one board are not independent of each
/// other as evidence about boards, so they are samples only if there is no other board.
struct Block<'a> {
    case: &'a Case,
    seeds: Vec<u64>,
}

fn blocks(figure: &Figure) -> Vec<Block<'_>> {
    let seeds = figure.suite.seeds();
    match &*figure.suite.cases {
        [case] => seeds.map(|seed| Block { case, seeds: vec![seed] }).collect(),
        cases => cases.iter().map(|case| Block { case, seeds: seeds.clone().collect() }).collect(),
    }
}

pub(super) struct Runner<'a> {
    pub figure: &'a Figure,
    pub progress: &'a dyn Progress,
    /// Every run is added here.
    pub log: &'a mut Vec<SampleRow>,
}

impl Runner<'_> {
    /// Of several variants, the best on half of the samples is measured on the other half, where
    /// the luck that made it the best is gone.
    pub fn take(
        &mut self,
        baseline: Option<&Contender>,
        variants: &[Contender],
        mut allowed: Duration,
    ) -> Result<Taken, Obstacle> {
        let (mut blocks, mut notes) = (blocks(self.figure), Vec::new());
        let mut variant = &variants[0];
        if variants.len() > 1 {
            if blocks.len() < 2 {
                let gap = "best_of needs samples to choose on, and others to measure on";
                return Err(Obstacle::Gap(gap.to_owned()));
            }
            let held_out = blocks.split_off(blocks.len() / 2);
            allowed /= 2;
            variant = self.best_of(variants, &blocks, allowed)?;
            notes.push(format!(
                "{} was the best of {} on other samples",
                variant.label(),
                variants.len()
            ));
            blocks = held_out;
        }
        let solvers: Vec<_> = baseline.into_iter().chain([variant]).collect();
        let samples = self.run(&solvers, &blocks, allowed)?;
        if samples.len() < blocks.len() {
            notes.push(format!("the time allowed {} of {} samples", samples.len(), blocks.len()));
        }
        let capped =
            samples.iter().filter(|row| row.iter().any(|side| side.span.known().is_none())).count();
        if capped > 0 {
            notes.push(format!("a run gave up in {capped} of {} samples", samples.len()));
        }
        let measured = estimate(self.figure, &samples)
            .ok_or_else(|| Obstacle::Gap("the samples were too few, or did not vary".to_owned()))?;
        let (variant, may_be_luck) = (variant.label().to_owned(), self.may_be_luck(&samples));
        Ok(Taken { measured, variant, samples: samples.len(), may_be_luck, notes })
    }

    /// A few samples decide a claim only if they show that more would be the same.
    fn may_be_luck(&self, samples: &[Vec<Sample>]) -> bool {
        let is_noisy = self.figure.metric.is_noisy() && self.figure.cache_model.is_none();
        let is_like_first =
            |row: &Vec<Sample>| row.iter().zip(&samples[0]).all(|(a, b)| a.span == b.span);
        samples.len() < estimate::FEWEST_TO_RESAMPLE
            && (is_noisy || !samples.iter().all(is_like_first))
    }

    fn best_of<'c>(
        &mut self,
        variants: &'c [Contender<'c>],
        blocks: &[Block],
        allowed: Duration,
    ) -> Result<&'c Contender<'c>, Obstacle> {
        let samples = self.run(&Vec::from_iter(variants), blocks, allowed)?;
        let sign = if self.figure.metric.more_is_better() { -1.0 } else { 1.0 };
        let cost = |place: &usize| {
            sign * self.figure.average.of(samples.iter().map(|row| row[*place].span.least))
        };
        let best = (0..variants.len()).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        Ok(&variants[best.unwrap_or(0)])
    }

    /// For each block that there is time for, a sample of each solver.
    fn run(
        &mut self,
        solvers: &[&Contender],
        blocks: &[Block],
        allowed: Duration,
    ) -> Result<Vec<Vec<Sample>>, Obstacle> {
        let cores = Cores::quietest_first();
        let cores = cores.take(blocks.iter().map(|block| block.case.threads).max().unwrap_or(1));
        let mut subjects: Vec<_> =
            solvers.iter().map(|solver| Subject::new(self.figure, solver, cores)).collect();
        let (began, mut samples) = (Instant::now(), Vec::new());
        for (number, block) in blocks.iter().enumerate() {
            if number > 0 && began.elapsed() >= allowed {
                break;
            }
            let longest = allowed / (solvers.len() * block.seeds.len()) as u32;
            // Whoever runs second finds the machine warmer, so the solvers take turns to lead.
            let lead = number % subjects.len();
            let (later, sooner) = subjects.split_at_mut(lead);
            let row =
                sooner.iter_mut().chain(later).map(|subject| self.sample(subject, block, longest));
            let mut row = row.collect::<Result<Vec<_>, _>>()?;
            row.rotate_right(lead);
            samples.push(row);
            self.progress.step(&self.figure.name);
        }
        Ok(samples)
    }

    fn sample(
        &mut self,
        subject: &mut Subject,
        block: &Block,
        longest: Duration,
    ) -> Result<Sample, Obstacle> {
        let mut runs = Vec::new();
        for &seed in &block.seeds {
            let run = subject.sample(block.case, seed, longest)?;
            self.log.push(SampleRow {
                figure: self.figure.name.clone(),
                case: block.case.id.clone(),
                solver: subject.solver.label().to_owned(),
                seed,
                value: run.span.least,
                capped: run.span.known().is_none(),
                reading: run.reading,
                ..SampleRow::default()
            });
            runs.push(run);
        }
        let readings: Option<Vec<_>> = runs.iter().map(|run| run.reading).collect();
        Ok(Sample {
            span: Span::average(Average::Mean, runs.iter().map(|run| run.span)),
            reading: readings.map(|readings| Average::Mean.of(readings.into_iter())),
        })
    }
}

/// Each row of `samples` holds the baseline's, if there is one, and then the variant's.
fn estimate(figure: &Figure, samples: &[Vec<Sample>]) -> Option<Measured> {
    if figure.metric == Metric::Correlation {
        let pair = |row: &Vec<Sample>| Some([row[0].reading?, row[0].span.known()?]);
        return estimate::correlation(&samples.iter().filter_map(pair).collect::<Vec<_>>());
    }
    let answer = |span: Span| {
        let is_plain = figure.metric.is_yes_or_no() && figure.average == Average::Mean;
        span.known().filter(|share| is_plain && share.fract() == 0.0).map(|share| share == 1.0)
    };
    let Some(contrast) = figure.contrast else {
        let spans: Vec<_> = samples.iter().map(|row| row[0].span).collect();
        return match spans.iter().copied().map(answer).collect::<Option<Vec<_>>>() {
            Some(answers) => estimate::share(&answers),
            None => estimate::of_one(&spans, figure.average),
        };
    };
    let pairs: Vec<_> = samples.iter().map(|row| [row[0].span, row[1].span]).collect();
    let answers =
        pairs.iter().map(|&[baseline, variant]| Some([answer(baseline)?, answer(variant)?]));
    match answers.collect::<Option<Vec<_>>>().filter(|_| contrast == Contrast::Gain) {
        Some(answers) => estimate::gain_in_share(&answers),
        None => estimate::of_two(&pairs, figure.average, contrast),
    }
}
