//! Values that are found by their type.

use std::any::Any;

/// Values that parts of a game share, at most one of each type.
#[derive(Debug, Default)]
pub struct Services(Vec<Box<dyn Any + Send + Sync>>);

impl Services {
    /// Adds a service, and gives the one of its type that it replaces.
    pub fn add<T: Any + Send + Sync>(&mut self, service: T) -> Option<T> {
        let earlier = self.remove();
        self.0.push(Box::new(service));
        earlier
    }

    /// The service of this type.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|it| it.downcast_ref())
    }

    /// The service of this type, to change.
    pub fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.0.iter_mut().find_map(|it| it.downcast_mut())
    }

    /// Takes the service of this type out.
    pub fn remove<T: Any>(&mut self) -> Option<T> {
        let place = self.0.iter().position(|it| it.is::<T>())?;
        self.0.swap_remove(place).downcast().ok().map(|it| *it)
    }
}
