//! The search itself: generate, compare, shrink and count. It knows neither what a case is nor how it is compared.

use std::fmt;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::text::count;
use crate::verify::Agreement;

/// How many cases are compared before their findings are shrunk and reported.
const CASES_A_ROUND: usize = 50;

/// A case that can be made simpler.
///
/// Proptest's own shrinking tries dozens of values, and each would start the real host. Leaving out whole oddities
/// takes only a few tries.
pub trait Shrink: Clone + PartialEq {
    /// Returns the simpler cases, the simplest first.
    fn simpler(&self) -> Vec<Self>;

    /// Whether this case has all the oddities of `other`.
    fn includes(&self, other: &Self) -> bool;
}

impl<T: Clone + PartialEq> Shrink for Vec<T> {
    /// Returns each item alone, and then the list without each item.
    fn simpler(&self) -> Vec<Self> {
        let mut candidates = Vec::new();
        if self.len() > 1 {
            candidates.extend(self.iter().map(|item| vec![item.clone()]));
        }
        if self.len() > 2 {
            candidates.extend((0..self.len()).map(|index| [&self[..index], &self[index + 1..]].concat()));
        }
        candidates
    }

    fn includes(&self, other: &Self) -> bool {
        other.iter().all(|item| self.contains(item))
    }
}

/// The result of comparing one case, with its evidence. The error says why the case could not be compared.
pub type Compared<Evidence> = Result<(Agreement, Evidence), String>;

/// A case and its result. A contradiction has been shrunk.
pub struct Finding<Case, Evidence> {
    pub case: Case,
    pub compared: Compared<Evidence>,
}

/// The counts of the generated cases. The tries of shrinking are not counted.
#[derive(Debug, Default, PartialEq)]
pub struct Figures {
    pub agreements: usize,
    pub contradictions: usize,
    /// The cases for which the emulation has two answers, of which one is right.
    pub undetermined: usize,
    pub not_compared: usize,
}

/// Returns `number` cases. The same seed gives the same cases.
pub fn generate<S: Strategy>(strategy: &S, seed: u64, number: usize) -> Vec<S::Value> {
    let config = Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new(config);
    (0..number).filter_map(|_| Some(strategy.new_tree(&mut runner).ok()?.current())).collect()
}

/// Compares all `cases`, and passes each to `report`. `compare` returns one result for each case that it is given. An
/// error of either function ends the search.
///
/// A contradiction that includes an earlier one, as that was after shrinking, is only counted.
pub fn search<Case: Shrink, Evidence, Error>(
    cases: &[Case],
    mut compare: impl FnMut(&[Case]) -> Result<Vec<Compared<Evidence>>, Error>,
    mut report: impl FnMut(Finding<Case, Evidence>) -> Result<(), Error>,
) -> Result<Figures, Error> {
    let mut figures = Figures::default();
    let mut shrunk: Vec<Case> = Vec::new();
    for round in cases.chunks(CASES_A_ROUND) {
        for (case, compared) in round.iter().zip(compare(round)?) {
            figures.add(&compared);
            let mut finding = Finding { case: case.clone(), compared };
            if is_contradiction(&finding.compared) {
                if shrunk.iter().any(|known| case.includes(known)) {
                    continue;
                }
                finding = shrink(finding, &mut compare)?;
                shrunk.push(finding.case.clone());
            }
            report(finding)?;
        }
    }
    Ok(figures)
}

fn is_contradiction<Evidence>(compared: &Compared<Evidence>) -> bool {
    matches!(compared, Ok((Agreement::Differs, _)))
}

/// Returns the simplest case that still is a contradiction. No case is tried twice.
fn shrink<Case: Shrink, Evidence, Error>(
    mut finding: Finding<Case, Evidence>,
    compare: &mut impl FnMut(&[Case]) -> Result<Vec<Compared<Evidence>>, Error>,
) -> Result<Finding<Case, Evidence>, Error> {
    let mut tried = Vec::new();
    while let Some(case) = finding.case.simpler().into_iter().find(|case| !tried.contains(case)) {
        tried.push(case.clone());
        if let Some(compared) = compare(std::slice::from_ref(&case))?.pop().filter(is_contradiction) {
            finding = Finding { case, compared };
        }
    }
    Ok(finding)
}

impl Figures {
    fn add<Evidence>(&mut self, compared: &Compared<Evidence>) {
        match compared {
            Ok((Agreement::Agrees, _)) => self.agreements += 1,
            Ok((Agreement::Settles(_), _)) => self.undetermined += 1,
            Ok((Agreement::Differs, _)) => self.contradictions += 1,
            Err(_) => self.not_compared += 1,
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cases = self.agreements + self.contradictions + self.undetermined + self.not_compared;
        write!(
            out,
            "{}, {}, {}, {} undetermined ({:.1}%)",
            count(cases, "case"),
            count(self.agreements, "agreement"),
            count(self.contradictions, "contradiction"),
            self.undetermined,
            100.0 * self.undetermined as f64 / cases.max(1) as f64,
        )?;
        if self.not_compared > 0 {
            write!(out, ", {} not compared", self.not_compared)?;
        }
        Ok(())
    }
}
