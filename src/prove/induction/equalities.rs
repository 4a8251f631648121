//! Linear equalities that a set of samples satisfies, by elimination modulo a prime.

use crate::term::{Model, Sort, Term, Terms};

const PRIME: i128 = (1 << 61) - 1;
/// A sample with a larger value may have wrapped around, and is left out of the fit.
const LARGEST_VALUE: i64 = 1 << 26;
const LARGEST_DENOMINATOR: i128 = 24;
const LARGEST_FACTOR: i128 = 1 << 28;

fn inverse(value: i128) -> i128 {
    let (mut result, mut base, mut exponent) = (1, value, PRIME - 2);
    while exponent > 0 {
        result = if exponent & 1 == 1 { result * base % PRIME } else { result };
        (base, exponent) = (base * base % PRIME, exponent >> 1);
    }
    result
}

/// For each column that is a combination of earlier ones, the small integer factors of a sum that is always zero.
/// The last factor is that column's, and is positive.
fn relations(columns: &[Vec<i64>]) -> Vec<Vec<i64>> {
    // Each has a pivot row, its values with a one there, and the combination of columns that gives them.
    let mut basis: Vec<(usize, Vec<i128>, Vec<i128>)> = Vec::new();
    let mut found = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let mut values: Vec<_> = column.iter().map(|&value| i128::from(value).rem_euclid(PRIME)).collect();
        let mut factors = vec![0; index + 1];
        factors[index] = 1;
        for (pivot, other_values, other_factors) in &basis {
            let times = PRIME - values[*pivot];
            for (own, other) in values.iter_mut().zip(other_values).chain(factors.iter_mut().zip(other_factors)) {
                *own = (*own + times * other) % PRIME;
            }
        }
        if let Some(pivot) = values.iter().position(|&value| value != 0) {
            let scale = inverse(values[pivot]);
            values.iter_mut().chain(&mut factors).for_each(|value| *value = *value * scale % PRIME);
            basis.push((pivot, values, factors));
        } else if basis.len() < column.len() {
            found.extend((1..=LARGEST_DENOMINATOR).find_map(|denominator| {
                let signed = factors.iter().map(|factor| (factor * denominator + PRIME / 2) % PRIME - PRIME / 2);
                signed.map(|factor| (factor.abs() <= LARGEST_FACTOR).then_some(factor as i64)).collect()
            }));
        }
    }
    found
}

/// Equalities among integer terms that give later ones in terms of earlier ones. They are stated in machine
/// arithmetic, in which a linear equality survives overflow.
pub fn fit(terms: &mut Terms, columns: &[Term], samples: &[&Model]) -> Vec<Term> {
    let mut values = vec![Vec::new(); columns.len() + 1];
    for sample in samples {
        let row: Vec<_> = columns.iter().map(|&column| terms.eval(sample, column).as_i64()).collect();
        if row.iter().all(|value| (-LARGEST_VALUE..=LARGEST_VALUE).contains(value)) {
            values.iter_mut().zip([1].into_iter().chain(row)).for_each(|(column, value)| column.push(value));
        }
    }
    let mut equalities = Vec::new();
    for factors in relations(&values).into_iter().filter(|factors| factors.len() > 1) {
        let parts: Vec<_> = columns.iter().zip(&factors[1..]).filter(|(_, factor)| **factor != 0).collect();
        let width = if parts.iter().any(|part| terms.sort(*part.0) == Sort::LONG) { 64 } else { 32 };
        let (mut left, mut right) = (terms.bv(width, 0), terms.bv(width, -factors[0]));
        for (position, &(&column, &factor)) in parts.iter().enumerate() {
            let (column, factor) = (terms.sign_extend(column, width), terms.bv(width, factor));
            let multiple = terms.mul(column, factor);
            if position + 1 == parts.len() { left = multiple } else { right = terms.sub(right, multiple) }
        }
        equalities.push(terms.eq(left, right));
    }
    equalities
}

#[cfg(test)]
mod tests {
    use super::relations;

    #[test]
    fn finds_small_integer_factors() {
        let column = |of: fn(i64) -> i64| (0..9).map(of).collect::<Vec<_>>();
        let columns = [column(|_| 1), column(|i| i), column(|i| i * i), column(|i| i * (i - 1) / 2 + 4)];
        assert_eq!(relations(&columns), [[-8, 1, -1, 2]]);
    }

    #[test]
    fn needs_more_samples_than_unknowns() {
        assert!(relations(&[vec![1, 1], vec![2, 5], vec![7, 3]]).is_empty());
    }
}
