//! Polynomials of degree two at most, over the mathematical integers.

use std::ops::{Add, Neg, Sub};

use smallvec::SmallVec;

/// An unknown integer or reference. Later symbols have higher numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sym(pub u32);

impl Sym {
    /// The second factor of a linear term.
    pub const ONE: Self = Self(0);
    pub const LAST: Self = Self(u32::MAX);
}

/// Two factors, the higher first.
pub type Monomial = (Sym, Sym);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly {
    /// Sorted, with no zero coefficient.
    pub terms: SmallVec<[(Monomial, i64); 2]>,
    pub constant: i128,
}

const LARGEST_COEFFICIENT: i64 = 1 << 30;
const MOST_TERMS: usize = 6;

pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Poly {
    pub fn of(constant: impl Into<i128>) -> Self {
        Self { terms: SmallVec::new(), constant: constant.into() }
    }

    pub fn term(monomial: Monomial, coefficient: i64) -> Self {
        Self { terms: smallvec::smallvec![(monomial, coefficient)], constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn as_symbol(&self) -> Option<Sym> {
        match self.terms[..] {
            [((symbol, Sym::ONE), 1)] if self.constant == 0 => Some(symbol),
            _ => None,
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Sym> {
        self.terms.iter().flat_map(|&((x, y), _)| [x, y]).filter(|&symbol| symbol != Sym::ONE)
    }

    pub fn is_linear(&self) -> bool {
        self.terms.iter().all(|term| term.0.1 == Sym::ONE)
    }

    /// Whether every symbol in it was made before `mark`.
    pub fn predates(&self, mark: Sym) -> bool {
        self.terms.last().is_none_or(|term| term.0.0 < mark)
    }

    pub fn coefficient(&self, monomial: Monomial) -> i64 {
        self.terms.iter().find(|term| term.0 == monomial).map_or(0, |term| term.1)
    }

    /// Only tame polynomials are stored or scaled, which keeps the arithmetic here from overflowing.
    pub fn tame(self) -> Option<Self> {
        let small = self.terms.iter().all(|term| term.1.abs() <= LARGEST_COEFFICIENT);
        (small && self.terms.len() <= MOST_TERMS && self.constant.abs() <= 1 << 90).then_some(self)
    }

    /// `k * self + l * other`, for factors no larger than a tame coefficient.
    pub fn combine(&self, k: i64, other: &Self, l: i64) -> Self {
        let mut sum = Self::of(self.constant * i128::from(k) + other.constant * i128::from(l));
        let (mut left, mut right) = (self.terms.iter().peekable(), other.terms.iter().peekable());
        while let Some(monomial) = left.peek().into_iter().chain(right.peek()).map(|term| term.0).min() {
            let from_left = left.next_if(|term| term.0 == monomial).map_or(0, |term| term.1 * k);
            let coefficient = from_left + right.next_if(|term| term.0 == monomial).map_or(0, |term| term.1 * l);
            if coefficient != 0 {
                sum.terms.push((monomial, coefficient));
            }
        }
        sum
    }

    pub fn scaled(&self, factor: i128) -> Option<Self> {
        if let Some(constant) = self.as_constant() {
            return Self::of(constant.checked_mul(factor)?).tame();
        }
        let factor = i64::try_from(factor).ok().filter(|factor| factor.unsigned_abs() <= LARGEST_COEFFICIENT as u64)?;
        self.combine(factor, &Self::default(), 0).tame()
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        if let Some(factor) = self.as_constant() {
            return other.scaled(factor);
        }
        let mut product = self.scaled(other.constant)?;
        if !(other.terms.is_empty() || self.is_linear() && other.is_linear()) {
            return None;
        }
        for &((y, _), l) in &other.terms {
            product = (&product + &Self::from(y).scaled(self.constant.checked_mul(l.into())?)?).tame()?;
            for &((x, _), k) in &self.terms {
                product = (&product + &Self::term((x.max(y), x.min(y)), k * l)).tame()?;
            }
        }
        Some(product)
    }

    /// Replaces every symbol at once; `None` if `value` has none for one, or the result is not tame.
    pub fn substitute(&self, mut value: impl FnMut(Sym) -> Option<Self>) -> Option<Self> {
        self.terms.iter().try_fold(Self::of(self.constant), |sum, &((x, y), k)| {
            let term = if y == Sym::ONE { value(x)? } else { value(x)?.times(&value(y)?)? };
            sum.combine(1, &term, k).tame()
        })
    }

    /// `rename` must keep the order of symbols, and [`Sym::ONE`].
    pub fn rename(&mut self, rename: impl Fn(Sym) -> Sym) {
        self.terms.iter_mut().for_each(|((x, y), _)| (*x, *y) = (rename(*x), rename(*y)));
    }

    /// The same claim `self >= 0` about integers, with coprime coefficients.
    pub fn reduced(mut self) -> Self {
        let divisor = self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1));
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= divisor);
            self.constant = self.constant.div_euclid(divisor.into());
        }
        self
    }
}

impl From<Sym> for Poly {
    fn from(symbol: Sym) -> Self {
        Self::term((symbol, Sym::ONE), 1)
    }
}

impl Add for &Poly {
    type Output = Poly;
    fn add(self, other: Self) -> Poly {
        self.combine(1, other, 1)
    }
}

impl Sub for &Poly {
    type Output = Poly;
    fn sub(self, other: Self) -> Poly {
        self.combine(1, other, -1)
    }
}

impl Neg for &Poly {
    type Output = Poly;
    fn neg(self) -> Poly {
        self.combine(-1, &Poly::default(), 0)
    }
}

impl Add<i128> for Poly {
    type Output = Self;
    fn add(self, offset: i128) -> Self {
        Self { constant: self.constant + offset, ..self }
    }
}

impl Sub<i128> for Poly {
    type Output = Self;
    fn sub(self, offset: i128) -> Self {
        Self { constant: self.constant - offset, ..self }
    }
}
