//! Laws of exact arithmetic, on both sides of the switch to big integers.

use emulator_types::Numeric;
use fastrand::Rng;

fn number(rng: &mut Rng) -> Numeric {
    let coefficient = rng.i128(..) >> rng.u32(..127);
    Numeric::from_scaled(coefficient, rng.u32(..24))
}

#[test]
fn operations_undo_each_other() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let (a, b) = (number(&mut rng), number(&mut rng));
        let (sum, product) = (a.add(&b).unwrap(), a.mul(&b).unwrap());
        assert_eq!(sum.sub(&b).unwrap(), a);
        assert_eq!(
            (sum.scale(), product.scale()),
            (a.scale().max(b.scale()), a.scale() + b.scale())
        );
        assert_eq!(a.cmp(&b) as i64, a.sub(&b).unwrap().signum());
        if !b.is_zero() {
            assert_eq!(product.div(&b).unwrap(), a);
            assert!(a.rem(&b).unwrap().abs() < b.abs());
        }
    }
}

#[test]
fn rounding_moves_by_at_most_half_a_step() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let (a, scale) = (number(&mut rng), rng.u32(..30));
        let rounded = a.round(scale as i32);
        assert_eq!(rounded.scale(), scale);
        assert!(rounded.sub(&a).unwrap().abs() <= Numeric::from_scaled(5, scale + 1));
        assert_eq!(Numeric::parse(&rounded.to_string()).unwrap(), rounded);
    }
}
