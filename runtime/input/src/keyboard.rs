//! The keyboard.

use crate::Switches;
use crate::set::switches;

/// Which keys are down, and which changed.
pub type KeyboardState = Switches<Keys>;

switches! {
    /// A key, numbered as Windows numbers it. A letter is the key that types it in the player's
    /// layout. The others are named for where they lie on a US keyboard.
    Keys {
        Back = 8, Tab, Enter = 13, Pause = 19, CapsLock, Kana, Kanji = 25, Escape = 27, ImeConvert,
        ImeNoConvert, Space = 32, PageUp, PageDown, End, Home, Left, Up, Right, Down, Select, Print,
        Execute, PrintScreen, Insert, Delete, Help, D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, A = 65,
        B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z, LeftWindows,
        RightWindows, Apps, Sleep = 95, NumPad0, NumPad1, NumPad2, NumPad3, NumPad4, NumPad5,
        NumPad6, NumPad7, NumPad8, NumPad9, Multiply, Add, Separator, Subtract, Decimal, Divide, F1,
        F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12, F13, F14, F15, F16, F17, F18, F19, F20, F21,
        F22, F23, F24, NumLock = 144, Scroll, LeftShift = 160, RightShift, LeftControl,
        RightControl, LeftAlt, RightAlt, BrowserBack, BrowserForward, BrowserRefresh, BrowserStop,
        BrowserSearch, BrowserFavorites, BrowserHome, VolumeMute, VolumeDown, VolumeUp,
        MediaNextTrack, MediaPreviousTrack, MediaStop, MediaPlayPause, LaunchMail, SelectMedia,
        LaunchApplication1, LaunchApplication2, OemSemicolon = 186, OemPlus, OemComma, OemMinus,
        OemPeriod, OemQuestion, OemTilde, ChatPadGreen = 202, ChatPadOrange, OemOpenBrackets = 219,
        OemPipe, OemCloseBrackets, OemQuotes, Oem8, OemBackslash = 226, ProcessKey = 229,
        OemCopy = 242, OemAuto, OemEnlW, Attn = 246, Crsel, Exsel, EraseEof, Play, Zoom, Pa1 = 253,
        OemClear,
    }
}
