//! The options of `hybrid` and `atomic`.

use std::str::FromStr;

use tourlab_search::{OptionInfo, Options, SpecError};

use super::reach::Metric;

const WEIGHTS: OptionInfo = OptionInfo {
    key: "weights",
    default: "0.3,0.5,0.2",
    help: "weights of static degree, reachability and failure penalty, each from 0 to 1000",
};
const STATIC: OptionInfo = OptionInfo {
    key: "static",
    default: "on",
    help: "on or off: pruning and scoring by each square's degree before any move",
};
const REACH: OptionInfo = OptionInfo {
    key: "reach",
    default: "hops",
    help: "hops, manhattan or off: the reachability score; off also drops the dead-end cut",
};
const RADIUS: OptionInfo =
    OptionInfo { key: "radius", default: "2", help: "1 to 3: how many hops reach=hops looks" };
const MEMORY: OptionInfo =
    OptionInfo { key: "memory", default: "on", help: "on or off: the failure memory" };
const RESTARTS: OptionInfo =
    OptionInfo { key: "restarts", default: "on", help: "on or off: seeded restarts that grow" };
const DEEPENING: OptionInfo = OptionInfo {
    key: "deepening",
    default: "off",
    help: "on or off: depth limits 1, 2, 4, ... up to the board's size",
};

pub const OPTIONS: &[OptionInfo] = &[WEIGHTS, STATIC, REACH, RADIUS, MEMORY, RESTARTS, DEEPENING];

#[derive(Clone, Copy)]
pub struct Config {
    pub weights: Weights,
    pub static_pruning: bool,
    pub reach: Option<Metric>,
    pub memory: bool,
    pub restarts: bool,
    pub deepening: bool,
}

impl Config {
    pub fn read(options: &Options) -> Result<Self, SpecError> {
        let hops = Metric::Hops(options.choice(&RADIUS, &[("1", 1), ("2", 2), ("3", 3)])?);
        let metrics = [("hops", Some(hops)), ("manhattan", Some(Metric::Manhattan)), ("off", None)];
        let mut weights: Weights = options.get(&WEIGHTS)?;
        let static_pruning = options.switch(&STATIC)?;
        if !static_pruning {
            weights.degree = 0.0;
        }
        Ok(Self {
            weights,
            static_pruning,
            reach: options.choice(&REACH, &metrics)?,
            memory: options.switch(&MEMORY)?,
            restarts: options.switch(&RESTARTS)?,
            deepening: options.switch(&DEEPENING)?,
        })
    }
}

/// Never negative, so that a score sorts by its bits.
#[derive(Clone, Copy)]
pub struct Weights {
    pub degree: f32,
    pub reach: f32,
    pub penalty: f32,
}

impl FromStr for Weights {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let weight = |text: &str| match text.trim().parse::<f32>() {
            Ok(weight) if (0.0..=1000.0).contains(&weight) => Ok(weight.abs()),
            _ => Err(format!("{text:?} is not a number from 0 to 1000")),
        };
        match *text.split(',').collect::<Vec<_>>() {
            [degree, reach, penalty] => Ok(Self {
                degree: weight(degree)?,
                reach: weight(reach)?,
                penalty: weight(penalty)?,
            }),
            ref found => {
                Err(format!("expected three weights, as in 0.3,0.5,0.2, found {}", found.len()))
            }
        }
    }
}
