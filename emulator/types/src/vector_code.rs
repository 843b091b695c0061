//! What a vector index holds: each vector rounded to a byte for each dimension. From that code comes
//! a distance that the true one is never below, so a search reads few rows and is still exact.

use wide::{i16x8, i32x4, u8x16};

use crate::Value;

const LANES: usize = 16;
/// With more, a product of codes could overflow.
const MOST_DIMENSIONS: usize = 4096;
/// The steps on each side of zero, for a stored vector and for the one that is searched for.
const STORED_STEPS: f64 = 127.0;
const SOUGHT_STEPS: f64 = 1023.0;
/// What a stored step has added to it.
const ZERO: i32 = 128;
/// More than the share of a distance that its operator, and a score, can lose by working in `f32`.
const ROUNDING: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Euclidean,
    Cosine,
    NegativeProduct,
}

impl Metric {
    pub fn of_operator(name: &str) -> Option<Self> {
        match name {
            "<->" => Some(Self::Euclidean),
            "<=>" => Some(Self::Cosine),
            "<#>" => Some(Self::NegativeProduct),
            _ => None,
        }
    }
}

/// A vector as whole steps of one size.
struct Rounded {
    steps: Vec<i16>,
    step: f32,
    /// The length of the vector, and of what the rounding has changed.
    length: f64,
    error: f64,
}

impl Rounded {
    /// `None` where an operator might overflow, underflow or divide by zero.
    fn new(vector: &[f32], most_steps: f64) -> Option<Self> {
        let largest = vector.iter().fold(0.0, |most, it| it.abs().max(most));
        if !(1e-9..1e9).contains(&largest) || vector.len() > MOST_DIMENSIONS {
            return None;
        }
        let step = (f64::from(largest) / most_steps) as f32;
        let (mut steps, mut length, mut error) = (Vec::with_capacity(vector.len()), 0.0, 0.0);
        for value in vector.iter().map(|it| f64::from(*it)) {
            let count = (value / f64::from(step)).round();
            length += value * value;
            error += (value - count * f64::from(step)).powi(2);
            steps.push(count as i16);
        }
        steps.resize(vector.len().next_multiple_of(LANES), 0);
        Some(Self {
            steps,
            step,
            length: f64::sqrt(length),
            error: f64::sqrt(error),
        })
    }
}

/// Appends a value's code: its dimensions, step, length and error as `f32`s, and then its steps.
/// A null has no code, and a vector that cannot be rounded has one byte.
pub fn encode_vector(value: &Value, out: &mut Vec<u8>) {
    let Some(vector) = value.as_vector() else {
        return;
    };
    let Some(it) = Rounded::new(vector, STORED_STEPS) else {
        return out.push(0);
    };
    let header = [
        vector.len() as f32,
        it.step,
        it.length as f32,
        it.error as f32,
    ];
    out.extend(header.iter().flat_map(|it| it.to_le_bytes()));
    out.extend(it.steps.iter().map(|it| (i32::from(*it) + ZERO) as u8));
}

/// A vector whose neighbours are sought. It ranks them by a score, which grows with the distance and
/// takes no square root.
pub struct VectorProbe {
    metric: Metric,
    dimensions: f32,
    step: f32,
    length: f32,
    /// What each unit of a stored vector's length, and of its error, can add to the product.
    slack: [f32; 2],
    blocks: Vec<[i16x8; 2]>,
    /// What [`ZERO`] adds to each product.
    offset: i32,
}

impl VectorProbe {
    /// `None` if codes can tell nothing of the distances from it.
    pub fn new(metric: Metric, value: &Value) -> Option<Self> {
        let vector = value.as_vector()?;
        let rounded = Rounded::new(vector, SOUGHT_STEPS)?;
        let halves = rounded.steps.as_chunks().0.as_chunks().0.iter();
        let (length, error) = (rounded.length as f32, rounded.error as f32);
        Some(Self {
            metric,
            dimensions: vector.len() as f32,
            step: rounded.step,
            length,
            slack: [error + ROUNDING * length, length + error],
            blocks: halves.map(|it| it.map(i16x8::from_array)).collect(),
            offset: ZERO * rounded.steps.iter().map(|it| i32::from(*it)).sum::<i32>(),
        })
    }

    /// The score of a distance that the operator gave.
    pub fn score(&self, distance: f64) -> f32 {
        match self.metric {
            Metric::Euclidean => (distance * distance) as f32,
            _ => distance as f32,
        }
    }

    /// The vector with this code scores no less. For a null, which sorts last, it is infinity.
    #[inline(always)]
    pub fn least_score(&self, code: &[u8]) -> f32 {
        let [header, blocks @ ..] = code.as_chunks::<LANES>().0 else {
            return if code.is_empty() {
                f32::INFINITY
            } else {
                f32::NEG_INFINITY
            };
        };
        let field = |at: usize| f32::from_le_bytes(header.as_chunks().0[at]);
        if field(0) != self.dimensions {
            return f32::NEG_INFINITY;
        }
        let mut sums = i32x4::ZERO;
        for (block, [low, high]) in blocks.iter().zip(&self.blocks) {
            let block = u8x16::from_array(*block);
            sums +=
                i16x8::from_u8x16_low(block).dot(*low) + i16x8::from_u8x16_high(block).dot(*high);
        }
        let (step, length, error) = (field(1), field(2), field(3));
        let most_product = (sums.reduce_add() - self.offset) as f32 * (step * self.step)
            + (length * self.slack[0] + error * self.slack[1]);
        match self.metric {
            Metric::NegativeProduct => -most_product,
            Metric::Cosine => 1.0 - most_product / (length * self.length),
            Metric::Euclidean => {
                (length * length + self.length * self.length) * (1.0 - ROUNDING)
                    - 2.0 * most_product
            }
        }
    }
}
