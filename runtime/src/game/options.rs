//! What a game starts with.

use std::path::PathBuf;

use super::{PresentationMode, TimeStep};
use crate::graphics::{Filter, PresentationParameters, RenderTargetOptions, RendererKind};

/// How the window and the back buffer should be. A change takes effect at the end of the frame.
#[derive(Debug, Clone, PartialEq)]
pub struct GameWindow {
    /// Its title.
    pub title: String,
    /// The size that the game draws at. The window takes it too, multiplied by the display's scale.
    pub preferred_size: [u32; 2],
    /// The back buffer's format, depth buffer and samples.
    pub back_buffer: RenderTargetOptions,
    /// How the game is shown in a window of another size.
    pub presentation: PresentationMode,
    /// How it is scaled then. `Point` suits pixel art.
    pub filter: Filter,
    /// Whether the window covers its monitor. The monitor's mode is never changed.
    pub is_full_screen: bool,
    /// Whether frames keep pace with the display.
    pub vsync: bool,
    /// Whether the player may resize it.
    pub allow_user_resizing: bool,
    /// Whether the mouse's pointer shows over it.
    pub is_mouse_visible: bool,
}

/// What a game starts with.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct GameOptions {
    /// The window.
    pub window: GameWindow,
    /// How updates follow time.
    pub time_step: TimeStep,
    /// What draws. With none, the variable `CNA_RENDERER` decides if it is set. Otherwise a window
    /// has the GPU if the machine has a real one, and all else is drawn in software.
    pub renderer: Option<RendererKind>,
    /// The content folder. A relative one that is not in the working folder is looked for beside
    /// the program.
    pub content: PathBuf,
    /// Whether assets are loaded again when their files change.
    #[cfg(feature = "hot-reload")]
    pub hot_reload: bool,
}

impl GameOptions {
    /// For a game of this size, in a resizable window, at sixty updates a second. Its content is
    /// the working folder.
    pub fn new(title: &str, width: u32, height: u32) -> Self {
        Self {
            window: GameWindow {
                title: title.into(),
                preferred_size: [width, height],
                back_buffer: PresentationParameters::new(width, height).back_buffer,
                presentation: PresentationMode::default(),
                filter: Filter::Linear,
                is_full_screen: false,
                vsync: true,
                allow_user_resizing: true,
                is_mouse_visible: true,
            },
            time_step: TimeStep::default(),
            renderer: None,
            content: ".".into(),
            #[cfg(feature = "hot-reload")]
            hot_reload: false,
        }
    }

    /// Loads content from this folder.
    pub fn content(self, folder: impl Into<PathBuf>) -> Self {
        Self { content: folder.into(), ..self }
    }

    /// Loads assets again when their files change.
    #[cfg(feature = "hot-reload")]
    pub fn hot_reload(self) -> Self {
        Self { hot_reload: true, ..self }
    }

    /// A game that is started from a menu or a file manager may have any working folder.
    pub(super) fn content_folder(&self) -> PathBuf {
        let beside_program = || Some(std::env::current_exe().ok()?.parent()?.join(&self.content));
        let mut places = [Some(self.content.clone()), beside_program()].into_iter().flatten();
        places.find(|it| it.is_dir()).unwrap_or_else(|| self.content.clone())
    }

    /// The renderer that the game or the player chose.
    pub(super) fn chosen_renderer(&self) -> crate::graphics::Result<Option<RendererKind>> {
        let named =
            || std::env::var("CNA_RENDERER").ok().filter(|it| !it.is_empty()).map(|it| it.parse());
        self.renderer.map(Ok).or_else(named).transpose()
    }
}
