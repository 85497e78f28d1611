//! Parts of a game that update and draw by themselves.

use std::any::Any;

use super::{GameResult, GameTime, Host};

/// A part of a game that the loop updates and draws, after the game itself.
#[allow(unused_variables, reason = "the defaults do nothing")]
pub trait GameComponent: Any {
    /// Runs once, before anything else.
    fn initialize(&mut self, host: &mut Host) -> GameResult {
        Ok(())
    }

    /// Moves it on.
    fn update(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        Ok(())
    }

    /// Draws it.
    fn draw(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        Ok(())
    }

    /// Its place among updates, the lowest first. None means that it is not updated.
    fn update_order(&self) -> Option<i32> {
        Some(0)
    }

    /// Its place among draws, the lowest first. None means that it is not drawn.
    fn draw_order(&self) -> Option<i32> {
        Some(0)
    }
}

/// Names one component for as long as the game runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(u64);

struct Entry {
    id: ComponentId,
    /// None while it runs, so that it may change the others.
    component: Option<Box<dyn GameComponent>>,
    is_initialized: bool,
}

/// A game's components. They may be added and removed at any time, even by one another. Those of
/// equal order run in the order in which they were added.
#[derive(Default)]
pub struct Components {
    /// In the order of their ids.
    entries: Vec<Entry>,
    added: u64,
    queue: Vec<(i32, ComponentId)>,
}

impl Components {
    /// Adds a component.
    pub fn add(&mut self, component: impl GameComponent) -> ComponentId {
        let id = ComponentId(self.added);
        self.added += 1;
        self.entries.push(Entry {
            id,
            component: Some(Box::new(component)),
            is_initialized: false,
        });
        id
    }

    /// Drops a component, and says whether it was there.
    pub fn remove(&mut self, id: ComponentId) -> bool {
        self.place(id).map(|place| self.entries.remove(place)).is_some()
    }

    /// Drops every component.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Every component, in the order in which they were added.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ComponentId> {
        self.entries.iter().map(|it| it.id)
    }

    /// A component, if it is a `T` and is not the one that is running.
    pub fn get_mut<T: GameComponent>(&mut self, id: ComponentId) -> Option<&mut T> {
        let place = self.place(id)?;
        (&mut **self.entries[place].component.as_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Each component that is a `T`, but for the one that is running.
    pub fn iter_mut<T: GameComponent>(&mut self) -> impl Iterator<Item = (ComponentId, &mut T)> {
        self.entries.iter_mut().filter_map(|entry| {
            Some((entry.id, (&mut **entry.component.as_mut()? as &mut dyn Any).downcast_mut()?))
        })
    }

    fn place(&self, id: ComponentId) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |it| it.id).ok()
    }
}

impl Host {
    /// Calls `run` on each component that has an `order`, after initialising a new one.
    pub(super) fn run_components(
        &mut self,
        order: impl Fn(&dyn GameComponent) -> Option<i32>,
        run: impl Fn(&mut dyn GameComponent, &mut Self) -> GameResult,
    ) -> GameResult {
        let mut queue = std::mem::take(&mut self.components.queue);
        let entries = self.components.entries.iter();
        queue.extend(entries.filter_map(|it| Some((order(it.component.as_deref()?)?, it.id))));
        queue.sort_unstable();
        for (_, id) in queue.drain(..) {
            let Some(place) = self.components.place(id) else { continue };
            let entry = &mut self.components.entries[place];
            let Some(mut component) = entry.component.take() else { continue };
            let is_new = !std::mem::replace(&mut entry.is_initialized, true);
            let result = if is_new { component.initialize(self) } else { Ok(()) };
            let result = result.and_then(|()| run(&mut *component, self));
            if let Some(place) = self.components.place(id) {
                self.components.entries[place].component = Some(component);
            }
            result?;
        }
        self.components.queue = queue;
        Ok(())
    }
}
