//! What is drawn. `Params`, `Lamp` and `RADIUS` come from the kernels' source.

use crate::kernels::{Lamp, Params, RADIUS};

pub struct Scene {
    pub width: usize,
    pub height: usize,
    pub params: Params,
    pub lamps: Vec<Lamp>,
    pub weights: Vec<f32>,
}

impl Scene {
    pub fn new(height: u16) -> Self {
        let width = height + height / 2;
        let lamp = |colour: [f32; 3], x, y, radius| Lamp::new(colour.into(), [x, y].into(), radius);
        let bell = (-RADIUS..=RADIUS).map(|i| (-4.0 * (i as f32 / RADIUS as f32).powi(2)).exp());
        let total: f32 = bell.clone().sum();
        Self {
            width: width.into(),
            height: height.into(),
            params: Params {
                size: [width.into(), height.into()].into(),
                tint: [1.0, 0.9, 1.2].into(),
                threshold: 0.3,
                exposure: 1.5,
                ..Params::default()
            },
            lamps: vec![
                lamp([6.0, 0.5, 0.4], 0.52, 0.42, 0.26),
                lamp([0.4, 4.0, 1.0], 0.78, 0.60, 0.22),
                lamp([0.5, 1.2, 7.0], 1.02, 0.40, 0.28),
                lamp([6.0, 4.0, 0.6], 0.22, 0.80, 0.07),
            ],
            weights: bell.map(|weight| weight / total).collect(),
        }
    }
}
