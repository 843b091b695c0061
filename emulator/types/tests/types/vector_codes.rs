//! The distance that a vector's code gives is never more than the true one, and is close to it.

use emulator_types::{Metric, Value, VectorProbe, encode_vector};

fn distance(metric: Metric, a: &[f32], b: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>();
    let apart: Vec<f32> = a.iter().zip(b).map(|(x, y)| x - y).collect();
    match metric {
        Metric::Euclidean => f64::from(dot(&apart, &apart)).sqrt(),
        Metric::NegativeProduct => -f64::from(dot(a, b)),
        Metric::Cosine => {
            1.0 - f64::from(dot(a, b)) / (f64::from(dot(a, a)) * f64::from(dot(b, b))).sqrt()
        }
    }
}

#[test]
fn a_code_bounds_the_distance_from_below() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let (dimensions, size) = (random.usize(1..70), 10_f32.powi(random.i32(-6..6)));
        let mut noise = |size: f32| (random.f32() - 0.4) * size;
        let stored: Vec<f32> = (0..dimensions).map(|_| noise(size)).collect();
        let spread = size * noise(2.0).powi(5);
        let sought: Vec<f32> = stored.iter().map(|it| it + noise(spread)).collect();
        let mut code = Vec::new();
        encode_vector(&Value::Vector(stored.clone().into()), &mut code);
        for metric in [Metric::Euclidean, Metric::Cosine, Metric::NegativeProduct] {
            let probe = VectorProbe::new(metric, &Value::Vector(sought.clone().into()));
            let Some(probe) = probe else { continue };
            let least = probe.least_score(&code);
            let exact = probe.score(distance(metric, &stored, &sought));
            assert!(least <= exact, "{metric:?} {stored:?} {sought:?}");
            if metric == Metric::Cosine && least.is_finite() {
                assert!(exact - least < 0.05, "{stored:?} {sought:?}");
            }
        }
    }
}
