//! Sends the parts, joints and morph weights that have changed.

use wgpu::BufferUsages;

use crate::{
    Scene,
    gpu::{Mirror, Recorder, RenderError, Stretchy},
    render::resident::Resident,
};

const ITEMS_WORTH_A_THREAD: usize = 4096;

pub(in crate::render) struct Upload {
    parts: Stretchy,
    joints: Stretchy,
    /// The stamp of what those two hold.
    sent: u64,
    weights: Mirror<f32>,
}

impl Upload {
    pub fn new() -> Self {
        Self {
            parts: Stretchy::new("placed primitives", BufferUsages::empty()),
            sent: 0,
            joints: Stretchy::new("joints", BufferUsages::empty()),
            weights: Mirror::new("morph weights", BufferUsages::empty()),
        }
    }

    /// Sends on this thread, which has the error scopes. In a large scene another runs `work` meanwhile.
    pub fn run_beside<T: Default + Send>(
        &mut self,
        recorder: &mut Recorder<'_>,
        resident: &Resident,
        scene: &Scene,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T, RenderError> {
        if resident.items.len() < ITEMS_WORTH_A_THREAD {
            return self.run(recorder, resident, scene).map(|()| work());
        }
        let mut made = T::default();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| made = work());
            self.run(recorder, resident, scene)
        })?;
        Ok(made)
    }

    fn run(&mut self, recorder: &mut Recorder<'_>, resident: &Resident, scene: &Scene) -> Result<(), RenderError> {
        let (context, placed) = (recorder.context, &resident.placed);
        let sent = std::mem::replace(&mut self.sent, placed.synced);
        recorder.offer("parts", &self.parts.update(context, &placed.parts, placed.parts_changed_since(sent))?);
        if !placed.morphing.is_empty() {
            let weights = placed.morphing.iter().flat_map(|&at| &scene.instances[at].pose.values.weights).copied();
            recorder.offer("joints", &self.joints.update(context, &placed.joints, placed.joints_changed_since(sent))?);
            recorder.offer("weights", &self.weights.upload(context, weights.collect())?);
        }
        Ok(())
    }
}
