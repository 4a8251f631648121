//! The common subset of `java.util.regex`, without flags, for deciding whether a whole string matches.
//!
//! Java matches code points. No class here tells one surrogate or supplementary character from another, so a
//! surrogate pair is matched as its first half alone.

use super::MAX_LENGTH;
use crate::job::meter;
use crate::term::{Term, Terms};

/// The most classes in a pattern once its counted repeats are written out.
const MAX_POSITIONS: usize = 400;

const MAX_DEPTH: u32 = 40;

pub const SURROGATES: (u16, u16) = (0xD800, 0xDFFF);

/// Inclusive ranges of units, sorted and disjoint.
pub type Class = Vec<(u16, u16)>;

#[derive(Debug)]
pub enum Tree {
    Class(Class),
    Sequence(Vec<Tree>),
    Choice(Vec<Tree>),
    Repeat(Box<Tree>, u32, Option<u32>),
}

/// A pattern with its position automaton: state 0 is the start, and every other is entered on one class.
#[derive(Debug)]
pub struct Regex {
    pub tree: Tree,
    classes: Vec<Class>,
    sources: Vec<Vec<usize>>,
    accepting: Vec<usize>,
}

impl Regex {
    /// Refuses what lies outside the subset, and with it every pattern that Java refuses.
    pub fn parse(pattern: &[u16]) -> Option<Regex> {
        let chars: Vec<char> = pattern.iter().map(|&unit| char::from_u32(unit.into())).collect::<Option<_>>()?;
        let mut parser = Parser { rest: &chars };
        let tree = parser.choice(0).filter(|_| parser.rest.is_empty())?;
        let (classes, sources) = (vec![Vec::new()], vec![Vec::new()]);
        let mut regex = Regex { tree: Tree::Sequence(Vec::new()), classes, sources, accepting: Vec::new() };
        regex.accepting = regex.add(&tree, vec![0])?.1;
        Some(Regex { tree, ..regex })
    }

    /// Adds states for a tree that is entered from `before`. Returns those it begins in, and those it may end in.
    fn add(&mut self, tree: &Tree, before: Vec<usize>) -> Option<(Vec<usize>, Vec<usize>)> {
        let start = self.classes.len();
        meter::scan(start * before.len());
        let mut ends = Vec::new();
        match tree {
            Tree::Class(class) if start <= MAX_POSITIONS => {
                self.classes.push(class.clone());
                self.sources.push(before.clone());
                ends.push(start);
            }
            Tree::Class(_) => return None,
            Tree::Sequence(items) => {
                ends = items.iter().try_fold(before.clone(), |ends, item| Some(self.add(item, ends)?.1))?;
            }
            Tree::Choice(items) => {
                for item in items {
                    ends.extend(self.add(item, before.clone())?.1);
                }
            }
            Tree::Repeat(item, min, max) => {
                let (mut first, mut last) = (Vec::new(), before.clone());
                for done in 0..max.unwrap_or(*min.max(&1)) {
                    ends.extend(last.iter().filter(|_| done >= *min));
                    (first, last) = self.add(item, last)?;
                }
                for state in first.into_iter().filter(|_| max.is_none()) {
                    self.sources[state].extend(&last);
                }
                ends.extend(last);
            }
        }
        ends.sort_unstable();
        ends.dedup();
        let entered = |state: &usize| self.sources[*state].iter().any(|source| before.contains(source));
        Some(((start..self.classes.len()).filter(entered).collect(), ends))
    }

    pub fn matches(&self, units: &[u16]) -> bool {
        let mut active: Vec<bool> = (0..self.classes.len()).map(|state| state == 0).collect();
        let edges = self.sources.iter().map(Vec::len).sum();
        for character in char::decode_utf16(units.iter().copied()) {
            meter::scan(edges);
            let unit = character.ok().and_then(|c| u16::try_from(u32::from(c)).ok()).unwrap_or(SURROGATES.0);
            let entered = |(class, sources): (&Class, &Vec<usize>)| {
                sources.iter().any(|&source| active[source]) && class.iter().any(|run| (run.0..=run.1).contains(&unit))
            };
            active = self.classes.iter().zip(&self.sources).map(entered).collect();
        }
        self.accepting.iter().any(|&state| active[state])
    }

    /// Whether the first `length` of these units match.
    pub fn matches_cells(&self, terms: &mut Terms, cells: &[Term], length: Term) -> Term {
        let mut active: Vec<Term> = (0..self.classes.len()).map(|state| terms.bool(state == 0)).collect();
        let any_of = |terms: &mut Terms, active: &[Term], states: &[usize]| {
            terms.any(&states.iter().map(|&state| active[state]).collect::<Vec<_>>())
        };
        let mut ways = Vec::new();
        for i in 0..=cells.len() {
            let (ends, accepts) =
                (terms.is_within(length, i as u32, i as u32), any_of(terms, &active, &self.accepting));
            ways.push(terms.and(ends, accepts));
            let Some(&cell) = cells.get(i) else { break };
            let second_half =
                if i > 0 && self.tree.is_wide() { terms.is_surrogate_pair(cells[i - 1], cell) } else { Term::FALSE };
            active = (0..active.len())
                .map(|state| {
                    let mut entered = any_of(terms, &active, &self.sources[state]);
                    if entered != Term::FALSE {
                        let member = contains(terms, &self.classes[state], cell);
                        entered = terms.and(entered, member);
                    }
                    terms.ite(second_half, active[state], entered)
                })
                .collect();
        }
        terms.any(&ways)
    }

    /// Whether a unit can occur in a match.
    pub fn mentions(&self, terms: &mut Terms, unit: Term) -> Term {
        contains(terms, &normalise(self.classes.concat()), unit)
    }
}

fn contains(terms: &mut Terms, class: &Class, unit: Term) -> Term {
    let runs: Vec<_> = class.iter().map(|&(lo, hi)| terms.is_within(unit, lo.into(), hi.into())).collect();
    terms.any(&runs)
}

/// Whether the class holds the surrogates, and so every supplementary character.
pub fn is_wide(class: &Class) -> bool {
    class.iter().any(|run| (run.0..=run.1).contains(&SURROGATES.0))
}

impl Tree {
    pub fn is_wide(&self) -> bool {
        match self {
            Tree::Class(class) => is_wide(class),
            Tree::Sequence(items) | Tree::Choice(items) => items.iter().any(Tree::is_wide),
            Tree::Repeat(item, ..) => item.is_wide(),
        }
    }

    /// Bounds on the number of units in a match.
    pub fn length_range(&self) -> (i64, i64) {
        let (lo, hi) = match self {
            Tree::Class(class) => (1, 1 + i64::from(is_wide(class))),
            Tree::Sequence(items) => items.iter().map(Tree::length_range).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1)),
            Tree::Choice(items) => {
                items.iter().map(Tree::length_range).fold((MAX_LENGTH, 0), |a, b| (a.0.min(b.0), a.1.max(b.1)))
            }
            Tree::Repeat(item, min, max) => {
                let (lo, hi) = item.length_range();
                (lo * i64::from(*min), hi * max.map_or(MAX_LENGTH, i64::from))
            }
        };
        (lo.min(MAX_LENGTH), hi.min(MAX_LENGTH))
    }
}

fn normalise(mut class: Class) -> Class {
    class.sort_unstable();
    class.dedup_by(|next, run| {
        let touches = next.0 <= run.1.saturating_add(1);
        if touches {
            run.1 = run.1.max(next.1);
        }
        touches
    });
    class
}

fn complement(class: Class) -> Class {
    let (mut gaps, mut next) = (Vec::new(), Some(0));
    for (lo, hi) in normalise(class) {
        gaps.extend(next.filter(|&next| next < lo).map(|next| (next, lo - 1)));
        next = hi.checked_add(1);
    }
    gaps.extend(next.map(|next| (next, u16::MAX)));
    gaps
}

/// The class whose runs are given by their two ends in turn.
fn runs(ends: &str) -> Class {
    normalise(super::units(ends).chunks(2).map(|run| (run[0], run[1])).collect())
}

struct Parser<'a> {
    rest: &'a [char],
}

impl Parser<'_> {
    fn next(&mut self) -> Option<char> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.iter().copied().take(text.len()).eq(text.chars());
        self.rest = &self.rest[if found { text.len() } else { 0 }..];
        found
    }

    fn take_while(&mut self, limit: usize, wanted: impl Fn(&char) -> bool) -> String {
        let taken: String = self.rest.iter().copied().take(limit).take_while(wanted).collect();
        self.rest = &self.rest[taken.chars().count()..];
        taken
    }

    fn choice(&mut self, depth: u32) -> Option<Tree> {
        let mut items = vec![self.sequence(depth)?];
        while self.eat("|") {
            items.push(self.sequence(depth)?);
        }
        Some(Tree::Choice(items))
    }

    fn sequence(&mut self, depth: u32) -> Option<Tree> {
        // At the very ends of a whole match, anchors always hold.
        let _ = depth == 0 && self.eat("^");
        let mut items = Vec::new();
        while !matches!(self.rest, [] | ['|' | ')', ..]) {
            if depth == 0 && matches!(self.rest, ['$'] | ['$', '|', ..]) {
                self.next();
                break;
            }
            let atom = self.atom(depth)?;
            items.push(self.repeat(atom)?);
        }
        Some(Tree::Sequence(items))
    }

    fn repeat(&mut self, atom: Tree) -> Option<Tree> {
        if !matches!(self.rest, ['?' | '*' | '+' | '{', ..]) {
            return Some(atom);
        }
        let (min, max) = match self.next()? {
            '?' => (0, Some(1)),
            '*' => (0, None),
            '+' => (1, None),
            _ => {
                let count = |parser: &mut Self| parser.take_while(3, char::is_ascii_digit).parse::<u32>().ok();
                let min = count(self)?;
                let max = if self.eat(",") { count(self) } else { Some(min) };
                (self.eat("}") && max.is_none_or(|max| min <= max)).then_some((min, max))?
            }
        };
        // Being reluctant changes which match is found, not whether one is.
        self.eat("?");
        // Java leaves a loop once its body matches nothing, which a regular expression does not.
        (max == Some(1) || atom.length_range().0 > 0).then(|| Tree::Repeat(Box::new(atom), min, max))
    }

    fn atom(&mut self, depth: u32) -> Option<Tree> {
        Some(Tree::Class(match self.next()? {
            '(' if depth < MAX_DEPTH => {
                self.eat("?:");
                return self.choice(depth + 1).filter(|_| self.eat(")"));
            }
            '(' | '?' | '*' | '+' | '{' | '^' | '$' => return None,
            '[' => self.class()?,
            '.' => complement(runs("\n\n\r\r\u{85}\u{85}\u{2028}\u{2029}")),
            '\\' => self.escape()?,
            c => vec![(c as u16, c as u16)],
        }))
    }

    fn class(&mut self) -> Option<Class> {
        let (negated, mut class) = (self.eat("^"), Class::new());
        while class.is_empty() || !self.eat("]") {
            let mut member = self.member()?;
            if !matches!(self.rest, ['-', ']', ..]) && self.eat("-") {
                let (&[(lo, same)], &[(hi, also)]) = (&*member, &*self.member()?) else { return None };
                let splits_surrogates = lo <= SURROGATES.1 && hi >= SURROGATES.0;
                member = (lo == same && hi == also && lo <= hi && !splits_surrogates).then(|| vec![(lo, hi)])?;
            }
            class.extend(member);
        }
        Some(if negated { complement(class) } else { normalise(class) })
    }

    fn member(&mut self) -> Option<Class> {
        match self.next()? {
            '[' | ']' => None,
            '&' if self.eat("&") => None,
            '\\' => self.escape(),
            c => Some(vec![(c as u16, c as u16)]),
        }
    }

    fn escape(&mut self) -> Option<Class> {
        let letter = self.next()?;
        let mut code = |digits| {
            let text = self.take_while(digits, char::is_ascii_hexdigit);
            char::from_u32(u32::from_str_radix(&text, 16).ok().filter(|_| text.len() == digits)?)
        };
        let single = match letter {
            't' => '\t',
            'n' => '\n',
            'r' => '\r',
            'f' => '\x0C',
            'x' => code(2)?,
            'u' => code(4)?,
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => c,
            _ => {
                let class = runs(self.named(letter.to_ascii_lowercase())?);
                return Some(if letter.is_ascii_uppercase() { complement(class) } else { class });
            }
        };
        Some(vec![(single as u16, single as u16)])
    }

    fn named(&mut self, letter: char) -> Option<&'static str> {
        let name = match letter {
            'p' if self.eat("{") => Some(self.take_while(8, char::is_ascii_alphabetic)).filter(|_| self.eat("}"))?,
            _ => String::new(),
        };
        Some(match (letter, name.as_str()) {
            ('d', _) | (_, "Digit") => "09",
            ('s', _) | (_, "Space") => "\t\r  ",
            ('w', _) => "09AZ__az",
            (_, "Lower") => "az",
            (_, "Upper") => "AZ",
            (_, "Alpha") => "AZaz",
            (_, "Alnum") => "09AZaz",
            (_, "XDigit") => "09AFaf",
            (_, "Punct") => "!/:@[`{~",
            (_, "ASCII") => "\0\x7F",
            _ => return None,
        })
    }
}
