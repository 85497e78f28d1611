//! Tests of the renderer through its trait. The runtime's conformance suite covers the rest.

mod alike;
mod buffers;
#[path = "../../../render/checks/mod.rs"]
mod checks;
mod native;

mod subject {
    pub use cna_gpu::GpuRenderer as Subject;

    #[derive(Debug, Clone, Copy)]
    pub enum Variant {
        AllFeatures,
        LeastFeatures,
    }

    pub fn variants() -> Vec<Variant> {
        vec![Variant::AllFeatures]
    }

    pub fn open(variant: Variant) -> Subject {
        match variant {
            Variant::AllFeatures => Subject::new(),
            Variant::LeastFeatures => Subject::with_least_features(),
        }
        .expect("there is an adapter; Debian's mesa-vulkan-drivers has one that needs no GPU")
    }
}
