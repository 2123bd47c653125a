//! The same pipeline in plain Rust, to check the device's result against.

use crate::scene::Scene;

/// The picture's bytes, as RGBA.
pub fn render(scene: &Scene) -> Vec<u8> {
    let mut bytes = vec![u8::MAX; 4 * scene.width * scene.height];
    for channel in 0..3 {
        let params = &scene.params;
        let picture = draw(scene, channel);
        let bright = picture
            .iter()
            .map(|light| (light - params.threshold).max(0.0));
        let columns = blur_and_turn(&bright.collect::<Vec<_>>(), scene.width, &scene.weights);
        let glow = blur_and_turn(&columns, scene.height, &scene.weights);
        for (i, (light, glow)) in picture.iter().zip(glow).enumerate() {
            let light = params.exposure * (light + params.tint[channel] * glow);
            bytes[4 * i + channel] = (255.0 * brightness(light)).round() as u8;
        }
    }
    bytes
}

fn brightness(light: f32) -> f32 {
    (light / (1.0 + light)).sqrt()
}

#[test]
fn brightness_is_the_same_on_the_device() -> clforge::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let lights = Vec::from_iter((0..1000).map(|_| (40.0 * random.f32() - 20.0).exp()));
    let found = crate::kernels::tone::brightness_each(&crate::kernels::open()?, &lights)?;
    let expected = Vec::from_iter(lights.into_iter().map(brightness));
    clforge::verify::Tolerance::ulps(5).compare(&found, &expected)
}

fn draw(scene: &Scene, channel: usize) -> Vec<f32> {
    let pixel = |i: usize| {
        let [x, y] = [i % scene.width, i / scene.width].map(|n| n as f32 / scene.height as f32);
        let lamps = scene.lamps.iter().map(|lamp| {
            let off = 150.0 * ((x - lamp.centre[0]).hypot(y - lamp.centre[1]) - lamp.radius);
            lamp.colour[channel] / (1.0 + off.powi(4))
        });
        [0.004, 0.006, 0.02][channel] * (1.0 + y) + lamps.sum::<f32>()
    };
    (0..scene.width * scene.height).map(pixel).collect()
}

fn blur_and_turn(values: &[f32], width: usize, weights: &[f32]) -> Vec<f32> {
    let (height, radius) = (values.len() / width, weights.len() / 2);
    let pixel = |i: usize| {
        let (x, row) = (i / height, &values[i % height * width..][..width]);
        let at = |tap: usize| row[(x + tap).saturating_sub(radius).min(width - 1)];
        (weights
            .iter()
            .enumerate()
            .map(|(tap, weight)| weight * at(tap)))
        .sum()
    };
    (0..values.len()).map(pixel).collect()
}
